#include "host/opencl/pacer.hpp"

#include "host/threads/heartbeat.hpp"

namespace conecl::ocl {

void Pacer::add(const cl::Event& launched) {
  if (!Heartbeat::is_heard()) return;
  // A GPU's launches are short, and the host has transfers to prepare meanwhile.
  const std::size_t most = runtime_.info().type == DeviceType::cpu ? 1 : 8;
  ahead_.push_back(launched);
  if (ahead_.size() <= most) return;
  wait_for(ahead_.front());
  ahead_.pop_front();
  try {
    heartbeat();
  } catch (...) {
    runtime_.compute_queue().finish();  // Kernels may be using the caller's arrays.
    throw;
  }
}

}  // namespace conecl::ocl
