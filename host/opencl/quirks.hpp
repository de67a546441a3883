#pragma once

#include <conecl/device.hpp>

namespace conecl::ocl {

/// native_recip is right to the last bit or two on NVIDIA and AMD GPUs. Elsewhere it may be off by
/// 1 %, as on Intel's CPU runtime.
inline bool has_accurate_native_recip(const DeviceInfo& info) {
  return info.type == DeviceType::gpu &&
         (info.nvidia_generation > 0 || info.platform.starts_with("AMD"));
}

/// PoCL 7 declares the image functions of OpenCL C 1.2 only if this macro of 3.0 is defined.
inline bool needs_images_macro(const DeviceInfo& info) {
  return info.platform.starts_with("Portable Computing Language");
}

/// NVIDIA's driver is reported to give 256 as the limit of kernels that it runs in larger groups.
inline bool understates_group_limits(const DeviceInfo& info) { return info.nvidia_generation > 0; }

/// PoCL's CPU devices generate a kernel's code three times; see COMPILED_ONCE in types.cl.
inline bool repeats_kernel_code(const DeviceInfo& info) {
  return info.type == DeviceType::cpu && info.platform.starts_with("Portable Computing Language");
}

/// Drivers built on one shared LLVM context gain nothing from two builds at once, or crash.
inline bool compiles_in_parallel(const DeviceInfo& info) { return info.nvidia_generation > 0; }

}  // namespace conecl::ocl
