#include "engine/cli/arguments/exposure_flags.hpp"
#include "engine/cli/output/console.hpp"
#include "engine/jobs/simulate_job.hpp"

namespace conecl::cli {
namespace {

struct SimulateArguments {
  jobs::SimulateJob job{.columns = 0, .rows = 0};
  std::string folder;
  int size = jobs::SimulateJob{}.columns;
  double pixel = 0;
  ExposureFlags exposure;
  std::string beam = "cone";
  std::string detector = "flat";
};

void run_simulate(const SimulateArguments& arguments) {
  jobs::SimulateJob job = arguments.job;
  job.folder = arguments.folder;
  if (job.columns == 0) job.columns = arguments.size;
  if (job.rows == 0) job.rows = arguments.size;
  const double pixel = arguments.pixel != 0 ? arguments.pixel : 128.0 / job.columns;
  job.circle.pixel = {pixel, pixel};
  job.circle.beam = parse_beam(arguments.beam);
  job.circle.detector = parse_detector(arguments.detector);
  job.exposure = arguments.exposure.exposure();
  Console console;
  Console::stop_on_interrupt();
  fmt::print("wrote {}\n", jobs::simulate(job, console.observer()).string());
}

}  // namespace

void add_simulate(Command& program) {
  Command command =
      program.subcommand("simulate", "Write an exact scan of a phantom, with its scan.toml",
                         "conecl simulate -o phantom --size 256 --arc 220 --photons 20000");
  auto& arguments = command.runs(run_simulate);
  jobs::SimulateJob& job = arguments.job;
  command.required("-o,--output", arguments.folder, "DIR", "The folder to write");
  command.integer("--size", arguments.size, 4, 16384, "Detector pixels a side (192)");
  command.integer("--columns", job.columns, 4, 16384, "Detector columns, if not --size");
  command.integer("--rows", job.rows, 1, 16384, "Detector rows, if not --size");
  command.integer("--views", job.views, 1, max_views, "Views (360)");
  command.number("--arc", job.arc, "DEGREES",
                 "The angle that the scan covers; negative turns the other way (360)");
  command.number("--first-angle", job.first_angle, "DEGREES", "The angle of view 0 (0)");
  command.one_of("--beam", arguments.beam, {"cone", "parallel"},
                 "A parallel beam uses no distances (cone)");
  command.one_of("--detector", arguments.detector, {"flat", "curved"},
                 "A curved one is a cylinder about the source (flat)");
  command.number("--source-to-axis", job.circle.source_to_axis, "MM",
                 "From the source to the rotation axis (300)");
  command.number("--source-to-detector", job.circle.source_to_detector, "MM",
                 "From the source to the detector (600)");
  command.number("--pixel", arguments.pixel, "MM",
                 "The pitch; by default the detector is 128 mm wide");
  command.number("--centre-offset-px", job.circle.centre_offset_px, "PIXELS",
                 "Shifts the axis (0)");
  command.number("--row-offset-px", job.circle.row_offset_px, "PIXELS", "Shifts the mid-plane (0)");
  command.number("--roll-deg", job.circle.roll_deg, "DEGREES",
                 "Turns the detector in its plane (0)");
  command.number("--feed-per-turn", job.circle.feed_per_turn, "MM",
                 "A helix: how far source and detector rise in 360 degrees (0)");
  command.number("--elevation-deg", job.circle.elevation_deg, "DEGREES",
                 "Laminography: the source's angle above the plane across the axis (0)");
  command.number("--axis-offset", job.circle.axis_offset, "MM",
                 "Moves source and detector to the right (0)");
  command.number("--radius", job.radius, "MM",
                 "The phantom's radius; by default it fits the field of view");
  arguments.exposure.declare(command);
}

}  // namespace conecl::cli
