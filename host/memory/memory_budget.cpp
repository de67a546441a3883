#include "host/memory/memory_budget.hpp"

#include <fmt/core.h>

#include <utility>

#include "host/base/integers.hpp"
#include "host/base/text.hpp"
#include "host/base/vocabulary.hpp"
#include "host/platform/host_memory.hpp"

namespace conecl::ocl {

std::uint64_t memory_budget(const DeviceInfo& device, std::uint64_t requested, int devices) {
  // Drivers for the CPU know nothing of a container's limit.
  const std::uint64_t memory =
      device.discrete ? device.memory : std::min(device.memory, platform::host_memory());
  if (requested > 0) return std::min(requested / devices, memory / 10 * 9);
  // Memory shared with the host must also hold the caller's arrays and the file cache.
  return device.discrete ? memory / 10 * 7 : std::min(memory / 3 / devices, host_budget(devices));
}

std::uint64_t host_budget(int devices) { return platform::free_host_memory() / 2 / devices; }

std::uint64_t least_budget(const std::function<bool(std::uint64_t)>& enough) {
  constexpr std::uint64_t beyond_any_machine = 1 << 30;
  std::uint64_t low = 0;
  std::uint64_t high = 1;
  while (high < beyond_any_machine && !enough(high << 20)) low = std::exchange(high, 2 * high);
  while (high - low > 1) {
    const std::uint64_t middle = (low + high) / 2;
    (enough(middle << 20) ? high : low) = middle;
  }
  return high << 20;
}

std::string memory_setting(std::uint64_t bytes) {
  return vocabulary.setting("memory", fmt::format("{}M", divide_up<std::uint64_t>(bytes, 1 << 20)));
}

void refuse_budget(std::uint64_t budget, std::uint64_t least, const std::array<int, 3>& size) {
  throw TooLittleMemory(
      fmt::format("{} of memory is too little for slices of {} x {} voxels; the least that would "
                  "do is {}",
                  format_bytes(budget), size[0], size[1], memory_setting(least)),
      least);
}

}  // namespace conecl::ocl
