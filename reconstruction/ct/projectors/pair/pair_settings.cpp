#include "reconstruction/ct/projectors/pair/pair_settings.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "host/base/fail.hpp"
#include "host/base/text.hpp"
#include "host/base/vocabulary.hpp"

namespace conecl::ct {
namespace {

constexpr std::array<std::string_view, 3> pair_kernel_names{"gpu", "cpu", "portable"};
constexpr std::array<std::string_view, 5> setting_names{"group_x", "group_y", "run", "batch",
                                                        "registers"};
constexpr std::array setting_members{&PairSettings::group_x, &PairSettings::group_y,
                                     &PairSettings::run, &PairSettings::batch,
                                     &PairSettings::registers};

bool is_power_within(int value, int least, int most) {
  return value >= least && value <= most && std::has_single_bit(static_cast<unsigned>(value));
}

}  // namespace

std::string_view to_string(PairKernel kernel) {
  return pair_kernel_names.at(static_cast<int>(kernel));
}

std::string workload_name(Direction direction) {
  return direction == Direction::forward ? "projector-forward" : "projector-adjoint";
}

bool can_run(const PairSettings& settings, Direction direction, const DeviceInfo& device) {
  const auto& [kernel, group_x, group_y, run, batch, registers] = settings;
  const bool is_forward = direction == Direction::forward;
  if (batch < 1 || batch > 256 || registers < 0 || registers > 255) return false;
  if (kernel == PairKernel::portable) return true;
  if (kernel == PairKernel::cpu) {
    return group_x == 1 && is_power_within(group_y, 1, is_forward ? 16 : 1) &&
           is_power_within(run, 16, 1024);
  }
  if (!is_forward) {
    return is_power_within(group_x, 1, 32) && is_power_within(group_y, 1, 32) &&
           is_power_within(run, 4, 32) && group_x * group_y <= device.max_group_size;
  }
  return is_power_within(group_x, 4, 8) && is_power_within(group_y, 1, 8) &&
         is_power_within(run, 32, 256) && 32 * group_y <= device.max_group_size &&
         std::cmp_less_equal(group_y * (32 * (16 + 4 * group_x) + 4 * run + 16),
                             device.local_memory);
}

PairSettings default_pair_settings(PairKernel kernel, Direction direction,
                                   const DeviceInfo& device) {
  const bool is_forward = direction == Direction::forward;
  if (kernel == PairKernel::portable) return {};
  if (kernel == PairKernel::cpu)
    return is_forward ? PairSettings{kernel, 1, 8, 256} : PairSettings{kernel, 1, 1, 256};
  PairSettings settings =
      is_forward ? PairSettings{kernel, 4, 4, 128} : PairSettings{kernel, 8, 16, 16};
  // Measured on an H100. Runs of 32 are faster still for fine voxels, but lose for coarse ones.
  if (!is_forward && device.nvidia_generation > 0) settings = {kernel, 8, 32, 16, 128};
  while (settings.group_y > 1 && !can_run(settings, direction, device)) settings.group_y /= 2;
  return settings;
}

std::vector<PairSettings> pair_candidates(Direction direction, const DeviceInfo& device,
                                          const ocl::Tuning& tuning) {
  std::vector<PairSettings> all{
      default_pair_settings(device.type == DeviceType::cpu ? PairKernel::cpu : PairKernel::gpu,
                            direction, device),
      {}};
  if (const auto tuned = tuning.find(workload_name(direction)); tuned != tuning.end()) {
    try {
      all.insert(all.begin(), pair_settings_from(tuned->second));
    } catch (const Error& error) {
      fail("the tuning file {} cannot be used: {}. Delete it, or run {} again",
           ocl::tuning_path().string(), error.what(), vocabulary.tuner);
    }
  }
  std::erase_if(all, [&](const PairSettings& one) { return !can_run(one, direction, device); });
  return all;
}

ocl::Tuned to_tuned(const PairSettings& settings) {
  ocl::Tuned tuned{std::string(to_string(settings.kernel))};
  for (std::size_t i = 0; i < setting_names.size(); ++i)
    tuned.values[std::string(setting_names[i])] = settings.*setting_members[i];
  return tuned;
}

PairSettings pair_settings_from(const ocl::Tuned& tuned) {
  PairSettings settings{static_cast<PairKernel>(choose("kernel", tuned.kernel, pair_kernel_names))};
  for (const auto& [name, value] : tuned.values)
    settings.*setting_members.at(choose("launch setting", name, setting_names)) = value;
  return settings;
}

std::string describe(const PairSettings& settings) {
  std::string text(to_string(settings.kernel));
  for (std::size_t i = 0; i < setting_names.size() && settings.kernel != PairKernel::portable;
       ++i) {
    if (const int value = settings.*setting_members[i]; value != 0)
      text += fmt::format(" {}={}", setting_names[i], value);
  }
  return text;
}

}  // namespace conecl::ct
