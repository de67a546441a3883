#include "host/opencl.hpp"

#include "host/fail.hpp"

namespace conecl {
namespace {

std::string_view meaning(cl_int status) {
  switch (status) {
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
      return "the device is out of memory; set a lower --memory";
    case CL_OUT_OF_HOST_MEMORY:
      return "the host is out of memory; set a lower --memory";
    case CL_OUT_OF_RESOURCES:
      return "the device ran out of resources; try a lower --memory or another --kernel";
    case CL_DEVICE_NOT_AVAILABLE:
      return "the device is not available; another program may hold it";
    case CL_COMPILER_NOT_AVAILABLE:
      return "the driver has no OpenCL compiler";
    case CL_INVALID_BUFFER_SIZE:
    case CL_INVALID_IMAGE_SIZE:
      return "the device cannot hold one array of this size";
    case CL_INVALID_WORK_GROUP_SIZE:
    case CL_INVALID_WORK_ITEM_SIZE:
      return "the device refuses this work-group shape; `conecl tune` finds one that it takes";
    case CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST:
      return "an earlier command failed on the device";
    default:
      return "the driver reported an error";
  }
}

}  // namespace

void check(cl_int status, std::string_view doing) {
  if (status == CL_SUCCESS) return;
  fail("OpenCL failed while {}: {} (code {})", doing, meaning(status), status);
}

void wait_for(const cl::Event& event) {
  if (event() != nullptr) check(event.wait(), "waiting for the device");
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

}  // namespace conecl
