#pragma once

#include <algorithm>
#include <bit>
#include <conecl/device.hpp>

namespace conecl::ocl {

/// LANES for a kernel with explicit vectors. Hardware of 4 lanes runs 8 in two steps.
inline int vector_lanes(const DeviceInfo& device) { return device.float_lanes >= 16 ? 16 : 8; }

/// Whether its compiler is likely to target AVX2 or AVX-512 directly, as lanes.cl needs for them.
inline bool has_x86_builtins(const DeviceInfo& device) {
  return device.float_lanes >= 8 && device.platform.starts_with("Portable Computing Language");
}

/// The work-items in a group of a kernel that just walks along rows.
inline std::size_t row_group(const DeviceInfo& device) {
  return std::bit_floor(static_cast<unsigned>(std::min(128, device.max_group_size)));
}

}  // namespace conecl::ocl
