#include "engine/cli/arguments/device_flags.hpp"
#include "engine/cli/arguments/flag_values.hpp"
#include "engine/cli/output/console.hpp"
#include "engine/jobs/lines_job.hpp"

namespace conecl::cli {
namespace {

struct LinesArguments : JobArguments {
  std::string segments;
  std::string output;
  std::string size;
  std::optional<std::string> voxel;
  std::string memory;
};

void run_lines(const LinesArguments& arguments) {
  Console console(arguments.json);
  const jobs::LinesJob job{arguments.segments,
                           grid_of("--size", arguments.size, arguments.voxel),
                           {memory_of(arguments.memory)},
                           arguments.output};
  const Device device(arguments.device.choose(console.observer()));
  Console::stop_on_interrupt();
  console.print(jobs::draw_lines(device, job, console.observer()), {&device, 1},
                [](const Json& result) {
                  return fill("wrote {output}: {voxels} voxels from {segments} segments\n", result);
                });
}

}  // namespace

void add_lines(Command& program) {
  Command command =
      program.subcommand("lines", "Voxelise 3-D line segments",
                         "conecl lines segments.txt --size 256 -o lines.mha\n"
                         "conecl lines segments.txt --size 640 480 200 -o voxels.txt");
  auto& arguments = command.runs(run_lines);
  command.required("segments", arguments.segments, "FILE",
                   "Six voxel indices a line: x y z of each end");
  command.required("-o,--output", arguments.output, "FILE",
                   "A volume, or a list of voxels: .txt or .csv");
  command.required("--size", arguments.size, "VOXELS",
                   "Voxels along each side, or along x, y and z");
  command.key("--voxel", arguments.voxel, "MM", "The voxel's side that the volume states (1)",
              "Options");
  command.text("--memory", arguments.memory, "BYTES", "Device memory to stay within, such as 512M");
  arguments.declare_device_and_json(command);
}

}  // namespace conecl::cli
