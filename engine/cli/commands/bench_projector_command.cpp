#include "engine/cli/arguments/device_flags.hpp"
#include "engine/cli/arguments/flag_values.hpp"
#include "engine/cli/arguments/launch_flags.hpp"
#include "engine/cli/output/console.hpp"
#include "engine/diagnostics/standard_scans.hpp"
#include "engine/diagnostics/timed_pair.hpp"

namespace conecl::cli {
namespace {

struct ProjectorBenchArguments : JobArguments {
  std::string workload = "I512";
  std::string geometry = "general";
  int size = 0;
  int views = 0;
  int pixels = 0;
  int repeats = 3;
  std::string forward;
  std::string adjoint;

  diagnostics::StandardScan scan() const {
    diagnostics::StandardScan chosen = diagnostics::standard_scan(workload);
    if (size > 0) chosen.size = size;
    if (views > 0) chosen.views = views;
    if (pixels == 0) return chosen;
    chosen.pixel *= 1.0 * chosen.columns / pixels;
    chosen.rows = std::max(chosen.rows * pixels / chosen.columns, 1);
    chosen.columns = pixels;
    return chosen;
  }
};

std::optional<ct::PairSettings> pair_settings_in(const std::string& text, std::string_view flag) {
  if (text.empty()) return {};
  return from_flag([&] { return ct::pair_settings_from(parse_launch_settings(text, flag)); });
}

void run_projector_bench(const ProjectorBenchArguments& arguments) {
  const ct::ForcedSettings forced{pair_settings_in(arguments.forward, "--forward"),
                                  pair_settings_in(arguments.adjoint, "--adjoint")};
  Console console;
  const Device device(arguments.device.choose(console.observer()));
  const diagnostics::StandardScan scan = arguments.scan();
  console.observer().note(
      fmt::format("data: noise in {}^3 voxels, {} views of {} x {}, {} geometry", scan.size,
                  scan.views, scan.columns, scan.rows, arguments.geometry));
  diagnostics::TimedPair job(device, geometry_of(scan, arguments.geometry == "general"),
                             diagnostics::cube(scan.size));
  job.use(forced, console.observer());
  const double forward = job.gups(ct::Direction::forward, arguments.repeats);
  const double adjoint = job.gups(ct::Direction::adjoint, arguments.repeats);
  const Json result{{"forward_gups", forward},
                    {"adjoint_gups", adjoint},
                    {"adjoint_gap", job.gap()},
                    {"forward_settings", describe(job.settings(ct::Direction::forward))},
                    {"adjoint_settings", describe(job.settings(ct::Direction::adjoint))},
                    {"device", device.info().name},
                    {"size", scan.size},
                    {"views", scan.views},
                    {"geometry", arguments.geometry}};
  if (arguments.json) return print_json(result);
  fmt::print("{}",
             fill("forward {forward_gups:.2f} GUPS, adjoint {adjoint_gups:.2f} GUPS; their dot "
                  "products differ by {adjoint_gap:.1e}\n",
                  result));
}

}  // namespace

void add_bench_projector(Command& bench) {
  Command command =
      bench.subcommand("projector", "Forward projection and its adjoint, with data on the device",
                       "conecl bench projector --workload I512 --geometry upright\n"
                       "conecl bench projector --size 256 --pixels 256 --views 45");
  auto& arguments = command.runs(run_projector_bench);
  command.one_of("--workload", arguments.workload, {"I512", "R512", "R1024", "M1024"},
                 "The standard scan (I512)");
  command.integer("--size", arguments.size, 8, 2048, "Voxels a side");
  command.integer("--views", arguments.views, 1, 100000, "Views, spread over the whole arc");
  command.integer("--pixels", arguments.pixels, 4, 8192, "Columns of a detector of the same size");
  command.one_of("--geometry", arguments.geometry, {"general", "upright"},
                 "A tilt and shift for each view, or an ideal circle (general)");
  command.integer("--repeats", arguments.repeats, 1, 1000,
                  "Timed runs, of which the median counts (3)");
  command.text("--forward", arguments.forward, "TEXT",
               "Launch settings, as `conecl tune` prints them, or portable");
  command.text("--adjoint", arguments.adjoint, "TEXT", "The same for the adjoint");
  arguments.declare_device_and_json(command);
}

}  // namespace conecl::cli
