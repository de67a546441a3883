#include "reconstruction/ct/projectors/launch_settings.hpp"

#include <array>
#include <bit>

#include "host/base/fail.hpp"
#include "host/base/text.hpp"
#include "host/opencl/vector_width.hpp"

namespace conecl::ct {
namespace {

struct Field {
  std::string_view name;
  int LaunchSettings::*member;
  int least;
  int most;
  bool power_of_two;
};

constexpr std::array fields{
    Field{"group_x", &LaunchSettings::group_x, 1, 256, true},
    Field{"group_y", &LaunchSettings::group_y, 1, 64, true},
    Field{"run", &LaunchSettings::run, 1, 256, true},
    Field{"batch", &LaunchSettings::batch, 1, 256, false},
    Field{"pairs", &LaunchSettings::pairs, 0, 1, false},
    Field{"direct_copy", &LaunchSettings::direct_copy, 0, 1, false},
    Field{"registers", &LaunchSettings::registers, 0, 255, false},
    Field{"lanes", &LaunchSettings::lanes, 0, 16, false},
    Field{"texture_eighths", &LaunchSettings::texture_eighths, 0, 7, false},
};

// Small enough for any device that has the kernel at all.
std::vector<LaunchSettings> modest_settings() {
  return {
      {.kernel = Kernel::texture, .group_x = 8, .group_y = 8, .run = 8},
      {.kernel = Kernel::coalesced, .group_x = 32, .group_y = 4, .run = 8},
      {.kernel = Kernel::coalesced, .group_x = 1, .group_y = 1, .run = 8},
      {.kernel = Kernel::local, .group_x = 8, .group_y = 8, .run = 8},
      {.kernel = Kernel::local, .group_x = 8, .group_y = 4, .run = 2},
      {.kernel = Kernel::hybrid, .group_x = 8, .group_y = 8, .run = 8, .texture_eighths = 4},
      {.kernel = Kernel::hybrid, .group_x = 8, .group_y = 4, .run = 2, .texture_eighths = 4},
      {.kernel = Kernel::cpu, .group_x = 16, .group_y = 1, .run = 16, .pairs = 1},
  };
}

// The order is only a guess, which kernel_race.hpp replaces by a measurement for long jobs.
std::vector<LaunchSettings> cpu_settings(const DeviceInfo& device, const Workload& workload) {
  const auto block = [](int side, int run, int pairs) {
    return LaunchSettings{.kernel = Kernel::cpu,
                          .group_x = side,
                          .group_y = side,
                          .run = run,
                          .batch = 64,
                          .pairs = pairs};
  };
  // Memory bounds very coarse voxels, and a wide, flat block reads each pixel fewer times.
  if (workload.rows_a_voxel > most_rows_for_permutes) return {block(64, 16, 1)};
  const LaunchSettings pairs = block(32, 64, 1);
  if (device.float_lanes < 8) return {pairs};
  const LaunchSettings permutes = block(32, workload.upright ? 64 : 32, 0);
  if (workload.rows_a_voxel > 4 || !ocl::has_x86_builtins(device)) return {pairs, permutes};
  return {permutes, pairs};
}

// Found with `conecl tune` on an H100. Blocks shrink down the list, for coarser voxels.
std::vector<LaunchSettings> gpu_settings(const DeviceInfo& device, const Workload& workload) {
  // Upright voxels of about a pixel share a tile's rows, which makes tiles the faster way.
  const bool shares_rows = workload.upright && !workload.coarse;
  const int texture_eighths = shares_rows ? 2 : 4;
  const auto tiled = [&](Kernel kernel, int group_y, int run, int registers) {
    return LaunchSettings{.kernel = kernel,
                          .group_x = 16,
                          .group_y = group_y,
                          .run = run,
                          .batch = 64,
                          .direct_copy = device.nvidia_generation >= 8 ? 1 : 0,
                          .registers = device.nvidia_generation > 0 ? registers : 0,
                          .texture_eighths = kernel == Kernel::hybrid ? texture_eighths : 0};
  };
  std::vector<LaunchSettings> all;
  if (!workload.coarse) all.push_back(tiled(Kernel::hybrid, 8, 32, shares_rows ? 80 : 96));
  all.push_back(tiled(Kernel::hybrid, 16, 16, 64));
  all.push_back(tiled(Kernel::hybrid, 8, 16, 80));
  // Tiles are known to pay only on NVIDIA's cards. Elsewhere `conecl tune` finds out.
  all.insert(device.nvidia_generation > 0 ? all.end() : all.begin(),
             {.kernel = Kernel::texture, .group_x = 16, .group_y = 8, .run = 16, .batch = 64});
  if (shares_rows && device.nvidia_generation >= 8) all.push_back(tiled(Kernel::local, 8, 64, 128));
  if (!workload.coarse) {
    all.push_back({.kernel = Kernel::local,
                   .group_x = 16,
                   .group_y = 16,
                   .run = 32,
                   .batch = 64,
                   .pairs = 1});
  }
  all.push_back(tiled(Kernel::local, 8, 16, 0));
  return all;
}

}  // namespace

int LaunchSettings::texture_views(int views) const {
  if (kernel == Kernel::texture) return views;
  return kernel == Kernel::hybrid ? views * texture_eighths / 8 : 0;
}

int lanes_of(const LaunchSettings& settings, const DeviceInfo& device) {
  return settings.lanes != 0 ? settings.lanes : ocl::vector_lanes(device);
}

std::string Workload::name() const {
  return fmt::format("fdk-{}-{}", upright ? "upright" : "general", coarse ? "coarse" : "fine");
}

std::vector<LaunchSettings> default_settings(const DeviceInfo& device, const Workload& workload) {
  auto all = (device.type == DeviceType::cpu ? cpu_settings : gpu_settings)(device, workload);
  const std::vector<LaunchSettings> modest = modest_settings();
  all.insert(all.end(), modest.begin(), modest.end());
  return all;
}

ocl::Tuned to_tuned(const LaunchSettings& settings) {
  ocl::Tuned tuned{std::string(to_string(settings.kernel))};
  for (const Field& field : fields) tuned.values[std::string(field.name)] = settings.*field.member;
  return tuned;
}

LaunchSettings from_tuned(const ocl::Tuned& tuned) {
  LaunchSettings settings{.kernel = parse_kernel(tuned.kernel)};
  if (settings.kernel == Kernel::automatic) fail("launch settings must name a kernel, not auto");
  std::vector<std::string_view> names;
  names.reserve(fields.size());
  for (const Field& field : fields) names.push_back(field.name);
  for (const auto& [name, value] : tuned.values) {
    const Field& field = fields.at(choose("launch setting", name, names));
    if (value < field.least || value > field.most ||
        (field.power_of_two && !std::has_single_bit(static_cast<unsigned>(value)))) {
      fail("{} is {}, but must be {}from {} to {}", name, value,
           field.power_of_two ? "a power of two " : "", field.least, field.most);
    }
    settings.*field.member = value;
  }
  return settings;
}

std::string describe(const LaunchSettings& settings) {
  std::string text(to_string(settings.kernel));
  for (const Field& field : fields) {
    const int value = settings.*field.member;
    if (value != 0) text += fmt::format(" {}={}", field.name, value);
  }
  return text;
}

}  // namespace conecl::ct
