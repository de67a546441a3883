#pragma once

#include <deque>

#include "host/opencl/runtime.hpp"

namespace conecl::ocl {

/// A queued command cannot be called off. So work that can be cancelled keeps only a few launches
/// ahead of the device, and gives a heartbeat after each.
class Pacer {
 public:
  explicit Pacer(const Runtime& runtime) : runtime_(runtime) {}

  /// Takes the event of each launch. If the heartbeat throws, the device is idle by then.
  void add(const cl::Event& launched);

 private:
  const Runtime& runtime_;
  std::deque<cl::Event> ahead_;
};

}  // namespace conecl::ocl
