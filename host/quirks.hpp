#pragma once

#include <conecl/device.hpp>

namespace conecl {

/// native_recip is right to the last bit or two on NVIDIA and AMD GPUs. Elsewhere it may be off by
/// 1 %, as on Intel's CPU runtime.
inline bool has_accurate_native_recip(const DeviceInfo& info) {
  return info.type == DeviceType::gpu &&
         (info.nvidia_generation > 0 || info.platform.starts_with("AMD"));
}

/// Drivers built on one shared LLVM context gain nothing from two builds at once, or crash.
inline bool compiles_in_parallel(const DeviceInfo& info) { return info.nvidia_generation > 0; }

}  // namespace conecl
