#include "engine/cli/arguments/device_flags.hpp"
#include "engine/cli/arguments/exposure_flags.hpp"
#include "engine/cli/arguments/flag_values.hpp"
#include "engine/cli/arguments/scan_flags.hpp"
#include "engine/cli/output/console.hpp"
#include "engine/jobs/project/project_job.hpp"

namespace conecl::cli {
namespace {

struct ProjectArguments : JobArguments {
  std::string volume;
  std::string output;
  std::string memory;
  std::optional<std::string> voxel;
  std::optional<std::string> centre;
  std::optional<std::string> water;
  ScanFlags scan;
  ExposureFlags exposure;
};

/// These flags are written as the scan's keys are, but describe the volume that is read.
void read_volume_flags(const ProjectArguments& arguments, jobs::ProjectJob& job) {
  ScanSettings keys;
  if (arguments.voxel) set_scan_key(keys, "voxel", *arguments.voxel);
  if (arguments.centre) set_scan_key(keys, "centre", *arguments.centre);
  if (arguments.water) set_scan_key(keys, "water", *arguments.water);
  job.voxel = keys.volume.voxel;
  if (arguments.centre) job.centre = keys.volume.centre;
  job.water = keys.fdk.water;
}

void run_project(const ProjectArguments& arguments) {
  Console console(arguments.json);
  if (arguments.output.empty()) throw UsageError("name the stack to write, as in -o views.mha");
  if (arguments.scan.path().empty())
    throw UsageError("name the scan whose geometry to use, as in --like scan.toml");
  jobs::ProjectJob job{.volume = arguments.volume,
                       .scan = arguments.scan.settings(console.observer()),
                       .scan_file = arguments.scan.path(),
                       .output = arguments.output,
                       .exposure = arguments.exposure.exposure(),
                       .memory = memory_of(arguments.memory)};
  from_flag([&] { read_volume_flags(arguments, job); });
  const std::vector<Device> devices = arguments.device.open_all(console.observer());
  Console::stop_on_interrupt();
  console.print(jobs::project_volume(devices, std::move(job), console.observer()), devices,
                [](const Json& stack) {
                  return fill(
                      "wrote {output}: {views} views of {columns} x {rows} {pixel_type}; "
                      "reconstruct them from {scan_file}\n",
                      stack);
                });
}

}  // namespace

void add_project(Command& program) {
  Command command = program.subcommand(
      "project", "Simulate a scan of a volume, in the geometry of another scan",
      "conecl project volume.mha --like scan.toml -o views.mha\n"
      "conecl project volume.mha --like scan.toml -o noisy/ --air 40000 --photons 20000");
  auto& arguments = command.runs(run_project);
  command.required("volume", arguments.volume, "PATH",
                   "A volume in 1/mm, or a folder or pattern of slices");
  command.required("-o,--output", arguments.output, "STACK",
                   "A stack in any format of volumes, or a folder for images and their scan.toml");
  arguments.exposure.declare(command);
  command.text("--memory", arguments.memory, "BYTES",
               "Working memory to stay within, such as 512M");
  arguments.declare_device_and_json(command);
  const std::string heading = "The volume";
  command.key("--voxel", arguments.voxel, "MM", "Its voxel's side, or sides, instead of the file's",
              heading);
  command.key("--centre", arguments.centre, "MM MM MM",
              "Where its middle lies, instead of the file's", heading);
  command.key("--water", arguments.water, "1/MM",
              "It is in Hounsfield units, and water has this attenuation", heading);
  arguments.scan.declare(
      command, "--like",
      "A scan file, a scanner's file or a folder; its images may be absent if it states their size",
      {"projections", "geometry"}, "air");
}

}  // namespace conecl::cli
