#include "host/opencl/opencl.hpp"

#include <fmt/core.h>

#include "host/base/out_of_memory.hpp"
#include "host/base/vocabulary.hpp"

namespace conecl::ocl {
namespace {

std::string meaning(cl_int status) {
  switch (status) {
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
      return "the device is out of memory; set a lower " + vocabulary.option("memory");
    case CL_OUT_OF_HOST_MEMORY:
      return "the host is out of memory; set a lower " + vocabulary.option("memory");
    case CL_OUT_OF_RESOURCES:
      return fmt::format("the device ran out of resources; try a lower {} or another {}",
                         vocabulary.option("memory"), vocabulary.option("kernel"));
    case CL_DEVICE_NOT_AVAILABLE:
      return "the device is not available; another program may hold it";
    case CL_COMPILER_NOT_AVAILABLE:
      return "the driver has no OpenCL compiler";
    case CL_INVALID_BUFFER_SIZE:
    case CL_INVALID_IMAGE_SIZE:
      return "the device cannot hold one array of this size";
    case CL_INVALID_WORK_GROUP_SIZE:
    case CL_INVALID_WORK_ITEM_SIZE:
      return fmt::format("the device refuses this work-group shape; {} finds one that it takes",
                         vocabulary.tuner);
    case CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST:
      return "an earlier command failed on the device";
    default:
      return "the driver reported an error";
  }
}

}  // namespace

void check(cl_int status, std::string_view doing) {
  if (status == CL_SUCCESS) return;
  const std::string message =
      fmt::format("OpenCL failed while {}: {} (code {})", doing, meaning(status), status);
  // Drivers that allocate at a buffer's first use report the failure as any of these.
  if (status == CL_OUT_OF_RESOURCES) throw OutOfResources(message);
  if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY) {
    throw OutOfMemory(message);
  }
  throw Error(message);
}

void wait_for(const cl::Event& event) {
  if (event() == nullptr) return;
  const cl_int waited = event.wait();
  if (waited == CL_SUCCESS) return;
  // The wait says only that the command failed; its status says why.
  const cl_int cause = event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>();
  check(cause < 0 ? cause : waited, "waiting for the device");
}

double device_seconds(const cl::Event& event) {
  const cl_ulong start = event.getProfilingInfo<CL_PROFILING_COMMAND_START>();
  const cl_ulong end = event.getProfilingInfo<CL_PROFILING_COMMAND_END>();
  return end > start ? (end - start) * 1e-9 : 0;
}

std::vector<cl::Event> wait_list(std::vector<cl::Event> events) {
  std::erase_if(events, [](const cl::Event& event) { return event() == nullptr; });
  return events;
}

}  // namespace conecl::ocl
