#include "engine/cli/console.hpp"
#include "engine/cli/device_flags.hpp"
#include "engine/cli/flag_values.hpp"
#include "engine/cli/mesh_flags.hpp"
#include "host/text.hpp"

namespace conecl::cli {
namespace {

struct MeshArguments {
  std::string volume;
  std::string output;
  std::string memory;
  MeshFlags mesh;
  DeviceFlags device;
  std::optional<std::string> shape;
  std::optional<std::string> pixel_type;
  std::optional<std::string> voxel;
  std::optional<std::string> header_bytes;
  std::optional<std::string> big_endian;
  bool json = false;
};

std::optional<BareRaw> bare_raw(const MeshArguments& arguments) {
  if (!arguments.shape && !arguments.pixel_type && !arguments.voxel && !arguments.header_bytes &&
      !arguments.big_endian) {
    return std::nullopt;
  }
  if (!arguments.shape || !arguments.pixel_type) {
    throw UsageError(
        "a bare raw volume needs both --shape and --pixel-type; other files state their own layout "
        "and voxel size");
  }
  constexpr std::array<std::string_view, 2> truths{"false", "true"};
  BareRaw raw{.grid = grid_of("--shape", *arguments.shape, arguments.voxel)};
  raw.header_bytes = count_of("--header-bytes", arguments.header_bytes.value_or("0"), 0, 1LL << 40);
  from_flag([&] {
    raw.type = parse_pixel_type(arguments.pixel_type.value());
    raw.big_endian = choose("--big-endian", arguments.big_endian.value_or("false"), truths) == 1;
  });
  return raw;
}

void run_mesh(const MeshArguments& arguments) {
  const Stopwatch watch;
  if (arguments.output.empty()) throw UsageError("name the mesh to write, as in -o part.stl");
  MeshJob job = arguments.mesh.job(arguments.output);
  job.surface.memory = memory_of(arguments.memory);
  const std::optional<BareRaw> raw = bare_raw(arguments);
  Console console;
  if (raw && !arguments.voxel) console.observer().warn("no --voxel is given, so 1 mm is assumed");
  const Device device(arguments.device.choose(console.observer()));
  Console::stop_on_interrupt();
  const MeshResult result = mesh_volume(device, arguments.volume, raw, job, console.observer());
  console.clear_bar();
  if (!arguments.json) return fmt::print("wrote {}: {}\n", arguments.output, describe_mesh(result));
  Json json = mesh_json(result);
  json.update({{"output", arguments.output},
               {"device", device.info().name},
               {"seconds", watch.seconds()},
               {"warnings", console.warnings()}});
  print_json(json);
}

}  // namespace

void add_mesh(Command& program) {
  Command command = program.subcommand(
      "mesh", "Turn a volume into a surface mesh (Marching Cubes)",
      "conecl mesh volume.mha --level 0.02 -o part.stl\n"
      "conecl mesh head.nii.gz --keep-largest 1 --smooth 10 --simplify 50000 -o head.obj");
  const auto arguments = std::make_shared<MeshArguments>();
  command.required("volume", arguments->volume, "PATH",
                   "A volume, or a folder or pattern of slices");
  command.required("-o,--output", arguments->output, "MESH", ".stl, .ply or .obj");
  command.text("--memory", arguments->memory, "BYTES",
               "Device memory to stay within, such as 512M");
  arguments->device.declare(command);
  command.flag("--json", arguments->json, "Print the result as JSON");
  arguments->mesh.declare(command);
  const std::string heading = "A bare raw volume";
  command.key("--shape", arguments->shape, "X Y Z", "Voxels along each side; x runs fastest",
              heading);
  command.key("--pixel-type", arguments->pixel_type, "TYPE", "Such as uint8, uint16 or float32",
              heading);
  command.key("--voxel", arguments->voxel, "MM",
              "A voxel's side in millimetres, or its three sides", heading);
  command.key("--header-bytes", arguments->header_bytes, "BYTES", "Bytes to skip at the start",
              heading);
  command.key("--big-endian", arguments->big_endian, "true|false", "The high byte comes first",
              heading);
  command.on_run([arguments] { run_mesh(*arguments); });
}

}  // namespace conecl::cli
