#pragma once

#include <conecl/device.hpp>
#include <cstdint>

namespace conecl {

/// The bytes that a job may use on a device: `requested` as far as the device has them, or for 0 a
/// share that leaves room for the display and other programs.
std::uint64_t memory_budget(const DeviceInfo& device, std::uint64_t requested);

}  // namespace conecl
