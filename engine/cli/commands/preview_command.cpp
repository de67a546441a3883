#include <conecl/image_io.hpp>
#include <conecl/mesh_io.hpp>

#include "engine/cli/arguments/device_flags.hpp"
#include "engine/cli/arguments/flag_values.hpp"
#include "engine/cli/arguments/mesh_flags.hpp"
#include "engine/cli/arguments/scan_flags.hpp"
#include "engine/cli/output/console.hpp"
#include "engine/jobs/output_guard.hpp"
#include "engine/jobs/preview_job.hpp"

namespace conecl::cli {
namespace {

struct PreviewArguments {
  ScanFlags scan;
  DeviceFlags device;
  std::string output;
  std::string sweep;
  std::string range;
  int slices = 4;
  double z = std::nan("");
  bool surface = false;
  MeshFlags mesh;
  RenderOptions view;
};

bool wants_surface(const PreviewArguments& arguments) {
  const bool wanted =
      arguments.surface || arguments.mesh.any_given() || is_mesh_path(arguments.scan.path());
  if (wanted &&
      (!arguments.sweep.empty() || !arguments.range.empty() || !std::isnan(arguments.z))) {
    throw UsageError("--sweep, --range and --z are for slices, not for a surface");
  }
  if (!wanted && arguments.view != RenderOptions{}) {
    throw UsageError("--azimuth, --elevation and --pixels are for a surface; add --surface");
  }
  return wanted;
}

Image draw_preview(const PreviewArguments& arguments, const Observer& observer) {
  jobs::PreviewOptions options{
      .slices = arguments.slices, .view = arguments.view, .output = arguments.output};
  if (!std::isnan(arguments.z)) options.z = arguments.z;
  if (!arguments.range.empty()) options.range = range_of(arguments.range);
  jobs::require_png_name(arguments.output);
  const bool surface = wants_surface(arguments);
  const std::string& path = arguments.scan.path();
  if (is_mesh_path(path)) {
    if (arguments.mesh.any_given())
      throw UsageError(path + " is a mesh already, and is drawn as it is");
    return render(read_mesh(path), arguments.view);
  }
  options.mesh = arguments.mesh.job({});
  const auto device = [&] { return Device(arguments.device.choose(observer)); };
  std::optional<jobs::Sweep> sweep;
  if (!arguments.sweep.empty()) sweep = from_flag([&] { return parse_sweep(arguments.sweep); });
  if (!sweep && arguments.scan.names_volume()) {
    return surface ? jobs::preview_volume_surface(device(), path, options, observer)
                   : jobs::preview_volume(path, options, observer);
  }
  const ScanSettings settings = arguments.scan.settings(observer);
  if (sweep) return jobs::preview_sweep(device(), settings, *sweep, options, observer);
  return surface ? jobs::preview_scan_surface(device(), settings, options, observer)
                 : jobs::preview_scan(device(), settings, options, observer);
}

void run_preview(const PreviewArguments& arguments) {
  const Console console;
  write_image(arguments.output, draw_preview(arguments, console.observer()));
  fmt::print("wrote {}\n", arguments.output);
}

}  // namespace

void add_preview(Command& program) {
  Command command = program.subcommand(
      "preview", "A picture of a few slices, of a sweep over one setting, or of a surface",
      "conecl preview scan.toml -o slices.png\n"
      "conecl preview scan.toml --sweep centre_offset_px=-4:4:1 -o sweep.png\n"
      "conecl preview part.stl -o part.png");
  auto& arguments = command.runs(run_preview);
  command.required("-o,--output", arguments.output, "FILE.png", "The picture to write");
  command.integer("--count", arguments.slices, 1, 100, "Slices, spread over the height (4)");
  command.number("--z", arguments.z, "MM", "Show one slice, at this height");
  command.text("--range", arguments.range, "LOW HIGH", "The values of black and white");
  command.text("--sweep", arguments.sweep, "KEY=FROM:TO:STEP",
               "One slice for each value; or KEY=A,B,C");
  command.flag("--surface", arguments.surface,
               "Instead of slices, the shaded surface; --level implies it");
  command.number("--azimuth", arguments.view.azimuth_deg, "DEGREES",
                 "Where a surface is seen from, about z (30)");
  command.number("--elevation", arguments.view.elevation_deg, "DEGREES",
                 "The angle above the xy plane that it is seen from (25)");
  command.integer("--pixels", arguments.view.size, 16, 8192,
                  "The side of a surface's picture, in pixels (800)");
  arguments.device.declare(command);
  arguments.scan.declare(command, "scan",
                         "A scan file, a scanner's file, a folder of images, a volume, or a mesh");
  arguments.mesh.declare(command);
}

}  // namespace conecl::cli
