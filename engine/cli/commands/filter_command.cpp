#include <conecl/filter_io.hpp>

#include "engine/cli/arguments/device_flags.hpp"
#include "engine/cli/arguments/flag_values.hpp"
#include "engine/cli/arguments/raw_flags.hpp"
#include "engine/cli/arguments/storage_flags.hpp"
#include "engine/cli/output/console.hpp"
#include "engine/io/image/frame_pipe.hpp"
#include "engine/jobs/filter_job.hpp"
#include "host/base/text.hpp"
#include "host/platform/process.hpp"
#include "reconstruction/filters/chain_shape.hpp"

namespace conecl::cli {
namespace {

struct FilterArguments : JobArguments {
  std::string input;
  std::string output;
  std::vector<std::string> steps;
  std::string memory;
  bool by_slice = false;
  std::optional<std::string> frame_size;
  std::optional<std::string> pixel_format;
  StorageFlags storage;
  RawFlags raw;
};

std::string steps_help() {
  std::string help = "NAME or NAME:KEY=VALUE,KEY=VALUE. Each also takes repeat=N";
  for (const auto& [name, parameters, summary] : list_filters()) {
    help += fmt::format("\n  {:<11}{}", name, summary);
    if (!parameters.empty()) help += fmt::format("\n{:13}[{}]", "", parameters);
  }
  return help;
}

// The frames take standard output, so the report goes to standard error.
void filter_live(const Device& device, const FilterChain& chain, const ImageFormat& format,
                 bool json, const Observer& observer) {
  FrameFilter frames(device, chain, format);
  const std::string_view name = io::pixel_format_name(frames.output_format());
  const char* const order =
      frames.output_format().channels > 1 ? ", in whatever order the chain leaves colours" : "";
  observer.note(fmt::format("frames leave as {}{}", describe(frames.output_format()),
                            name.empty() ? "" : fmt::format(" ({}{})", name, order)));
  platform::survive_broken_pipes();
  platform::catch_ctrl_c();  // It is how a camera's stream ends, so it is no failure here.
  io::FramePipe pipe;
  const auto read = [&](std::span<std::byte> frame) {
    try {
      return !platform::was_interrupted() && pipe.read(frame);
    } catch (const Error&) {
      if (!platform::was_interrupted()) throw;
      return false;  // The same Ctrl-C stopped the sender within a frame.
    }
  };
  const FrameReport report =
      frames.stream(read, [&](std::span<const std::byte> frame) { pipe.write(frame); });

  const Json found = report.frames > 0 ? jobs::listing(frames.measurements()) : Json::array();
  Json all = jobs::listing(report);
  if (!json) return fmt::print(stderr, "{}{}", describe_stream(all), describe_measurements(found));
  all.update({{"device", device.info().name}, {"measurements", found}});
  fmt::print(stderr, "{}\n", all.dump());
}

void run_live(const FilterArguments& arguments, const FilterChain& chain) {
  if (!arguments.frame_size || !arguments.pixel_format) {
    throw UsageError(
        "frames on standard input need --frame-size and --pixel-format, as in "
        "--frame-size 1920x1080 --pixel-format rgb24");
  }
  if (!arguments.output.empty() && arguments.output != "-") {
    throw UsageError(
        "frames from standard input leave on standard output: give -o - and redirect it");
  }
  if (!arguments.memory.empty() || arguments.raw.layout({})) {
    throw UsageError("--memory and the flags of a bare raw volume are for files, not for frames");
  }
  if (arguments.storage.options())
    throw UsageError("--output-type is for volumes; for frames, end the chain with convert");
  if (platform::is_terminal(platform::Stream::output))
    throw UsageError("frames are not text; send them to a pipe or file");
  const ImageFormat format = from_flag([&] {
    return filters::shape_chain(
               chain, io::parse_frame_format(*arguments.frame_size, *arguments.pixel_format), false)
        .input;
  });
  Console console;
  const auto mentions = [&](const char* word) {
    return chain.text().find(word) != std::string::npos;
  };
  if (lower_case(*arguments.pixel_format).starts_with("bgr") && !mentions("order=") &&
      !mentions("swap") && (mentions("grey") || mentions("gray") || mentions("hsv"))) {
    console.observer().warn("the frames have blue first, so grey and hsv need order=bgr");
  }
  const Device device(arguments.device.choose(console.observer()));
  filter_live(device, chain, format, arguments.json, console.observer());
}

std::string describe_filtered(const Json& result) {
  return describe_measurements(result.at("measurements")) +
         (result.at("output").is_null() ? "" : fill("wrote {output} in {seconds:.2f} s\n", result));
}

void run_filter(const FilterArguments& arguments) {
  Console console(arguments.json);
  jobs::FilterJob job{arguments.input, arguments.output};
  job.chain = from_flag([&] { return load_filter_chain(arguments.steps, &job.step_files); });
  if (job.chain.empty()) throw UsageError("name at least one step, such as median:size=3");
  if (arguments.input == "-") return run_live(arguments, job.chain);
  if (arguments.frame_size || arguments.pixel_format || arguments.output == "-") {
    throw UsageError(
        "--frame-size, --pixel-format and -o - are for frames on standard input, "
        "which is named -");
  }
  if (job.output.empty() && !filters::measures(job.chain)) {
    throw UsageError("name the file to write, as in -o smooth.png or -o smooth.mha");
  }
  job.options = {arguments.by_slice, memory_of(arguments.memory)};
  job.stored = arguments.storage.options();
  job.raw = arguments.raw.layout(console.observer());
  const Device device(arguments.device.choose(console.observer()));
  Console::stop_on_interrupt();
  console.print(jobs::filter_file(device, job, console.observer()), {&device, 1},
                describe_filtered);
}

}  // namespace

void add_filter(Command& program) {
  Command command = program.subcommand(
      "filter", "Run a chain of filters over an image, a volume or live frames",
      "conecl filter volume.mha -o smooth.mha gaussian:sigma=1.5 median:size=3\n"
      "conecl filter photo.png -o edges.png grey sobel:threshold=60\n"
      "conecl filter - --frame-size 1920x1080 --pixel-format rgb24 median <in.raw >out.raw");
  auto& arguments = command.runs(run_filter);
  command.required("input", arguments.input, "PATH",
                   "An image, a volume, a folder or pattern of slices, or - for frames");
  command.list("steps", arguments.steps, "STEP...", steps_help());
  command.text("-o,--output", arguments.output, "PATH", "The image or volume to write");
  command.flag("--by-slice", arguments.by_slice, "Filter each slice of a volume as an image");
  command.text("--memory", arguments.memory, "BYTES",
               "Working memory to stay within, such as 512M");
  arguments.declare_device_and_json(command);
  const std::string heading = "Live frames, from standard input to standard output";
  command.key("--frame-size", arguments.frame_size, "COLUMNSxROWS", "Such as 1920x1080", heading);
  command.key("--pixel-format", arguments.pixel_format, "NAME",
              "As ffmpeg names it: gray, gray16le, rgb24, bgr24, rgba, ...", heading);
  arguments.storage.declare(command);
  arguments.raw.declare(command);
}

}  // namespace conecl::cli
