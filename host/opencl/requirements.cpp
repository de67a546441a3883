#include "host/opencl/requirements.hpp"

#include <fmt/core.h>

namespace conecl::ocl {

// The standard prescribes how both texts begin.
std::string why_unusable(const DeviceInfo& device) {
  for (const std::string_view old : {"OpenCL 1.0", "OpenCL 1.1", "OpenCL C 1.0", "OpenCL C 1.1"}) {
    if (device.opencl_version.starts_with(old) || device.opencl_c_version.starts_with(old))
      return fmt::format("it has only {}, and conecl needs 1.2", old);
  }
  return {};
}

}  // namespace conecl::ocl
