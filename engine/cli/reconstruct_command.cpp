#include "engine/cli/console.hpp"
#include "engine/cli/device_flags.hpp"
#include "engine/cli/json.hpp"
#include "engine/cli/mesh_flags.hpp"
#include "engine/cli/scan_flags.hpp"
#include "engine/jobs/reconstruct_job.hpp"

namespace conecl::cli {
namespace {

struct ReconstructArguments {
  ScanFlags scan;
  DeviceFlags device;
  MeshFlags surface;
  std::string output;
  std::string mesh;
  bool dry_run = false;
  bool json = false;
};

void run_reconstruct(const ReconstructArguments& arguments) {
  if (arguments.output.empty() && arguments.mesh.empty() && !arguments.dry_run) {
    throw UsageError("name the volume to write, as in -o volume.mha, or a mesh: --mesh part.stl");
  }
  if (arguments.mesh.empty() && arguments.surface.any_given()) {
    throw UsageError("the flags for a surface need a mesh to write, as in --mesh part.stl");
  }
  const Stopwatch watch;
  Console console;
  const Observer& observer = console.observer();
  ReconstructJob job{arguments.scan.settings(observer), arguments.scan.path(), arguments.output,
                     arguments.dry_run};
  if (!arguments.mesh.empty()) job.mesh = arguments.surface.job(arguments.mesh);
  const Device device(arguments.device.choose(observer));
  Console::stop_on_interrupt();
  const auto [grid, report, record, mesh] = reconstruct(device, job, observer);

  if (arguments.json) {
    Json json{
        {"device", device.info().name},
        {"kernel", to_string(report.kernel)},
        {"seconds", watch.seconds()},
        {"output", arguments.dry_run || arguments.output.empty() ? Json() : Json(arguments.output)},
        {"record", arguments.dry_run ? Json() : Json(record.string())},
        {"size", grid.size},
        {"voxel", {grid.spacing.x, grid.spacing.y, grid.spacing.z}},
        {"origin", {grid.origin.x, grid.origin.y, grid.origin.z}},
        {"slabs", report.slabs},
        {"passes", report.passes},
        {"batch", report.batch},
        {"memory", report.memory},
        {"repaired_pixels", report.repaired_pixels},
        {"warnings", console.warnings()}};
    if (mesh) {
      json["mesh"] = mesh_json(*mesh);
      json["mesh"]["output"] = arguments.mesh;
    }
    print_json(json);
  } else if (arguments.dry_run) {
    fmt::print(
        "would reconstruct {} x {} x {} voxels with the {} kernel: slabs {}, passes {}, views a "
        "launch {}, "
        "working memory {} MiB\n",
        grid.size[0], grid.size[1], grid.size[2], to_string(report.kernel), report.slabs,
        report.passes, report.batch, (report.memory >> 20) + 1);
  } else {
    if (!arguments.output.empty())
      fmt::print("wrote {} in {:.2f} s\n", arguments.output, watch.seconds());
    if (mesh)
      fmt::print("wrote {} in {:.2f} s: {}\n", arguments.mesh, watch.seconds(),
                 describe_mesh(*mesh));
  }
}

}  // namespace

void add_reconstruct(Command& program) {
  Command command = program.subcommand("reconstruct", "Turn projections into a volume (FDK)",
                                       "conecl reconstruct scan.toml -o volume.mha\n"
                                       "conecl reconstruct scan.toml --mesh part.stl\n"
                                       "conecl reconstruct images/ --source-to-axis 300 "
                                       "--source-to-detector 600 --pixel 0.2 -o v.nii.gz");
  const auto arguments = std::make_shared<ReconstructArguments>();
  command.text("-o,--output", arguments->output, "VOLUME",
               ".mha, .mhd, .nrrd, .nii, .nii.gz, .npy, .tif, or slice_%04d.tif");
  command.text("--mesh", arguments->mesh, "MESH",
               "Mesh it on the device, with or without -o: .stl, .ply or .obj");
  command.flag("--dry-run", arguments->dry_run, "Check the scan and print the plan; write nothing");
  arguments->device.declare(command);
  command.flag("--json", arguments->json, "Print the result as JSON");
  arguments->scan.declare(command, "scan", "A scan file, a scanner's file, or a folder of images");
  arguments->surface.declare(command);
  command.on_run([arguments] { run_reconstruct(*arguments); });
}

}  // namespace conecl::cli
