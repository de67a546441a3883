#pragma once

#include <array>

#include "tests/support/device.hpp"

namespace conecl::test {

/// The test device as a CPU, and as the weakest GPU that kernels must run on.
inline const std::array<Device, 2>& cpu_and_weak_gpu() {
  const auto as_cpu = [](DeviceInfo& info) {
    info.type = DeviceType::cpu;
    info.compute_units = 2;
  };
  const auto as_weak_gpu = [](DeviceInfo& info) {
    info.type = DeviceType::gpu;
    info.discrete = true;
    info.max_group_size = 256;
    info.local_memory = 16 << 10;
  };
  // Never closed, for the same reason as device().
  static const auto* const devices =
      new std::array{device_as_if(as_cpu), device_as_if(as_weak_gpu)};
  return *devices;
}

}  // namespace conecl::test
