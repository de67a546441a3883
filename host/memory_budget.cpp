#include "host/memory_budget.hpp"

#include <algorithm>

namespace conecl {

std::uint64_t memory_budget(const DeviceInfo& device, std::uint64_t requested) {
  if (requested > 0) return std::min(requested, device.memory / 10 * 9);
  // Memory shared with the host must also hold the caller's arrays and the file cache.
  return device.discrete ? device.memory / 10 * 7 : device.memory / 3;
}

}  // namespace conecl
