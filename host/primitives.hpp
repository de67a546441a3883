#pragma once

#include <cstdint>

#include "host/runtime.hpp"

namespace conecl {

/// Queues sums[i] = counts[0] + ... + counts[i - 1] over 32-bit unsigned values, which wrap.
/// The two buffers must differ: Boost.Compute's scan in place is wrong on some devices.
void exclusive_scan(Runtime& runtime, const cl::Buffer& counts, const cl::Buffer& sums,
                    std::size_t count);

/// The total of 32-bit unsigned values, added in 64 bits. It waits for the device.
std::uint64_t reduce_sum(Runtime& runtime, const cl::Buffer& counts, std::size_t count);

}  // namespace conecl
