#include "host/opencl/launcher.hpp"

#include <algorithm>
#include <utility>

#include "host/base/fail.hpp"
#include "host/base/integers.hpp"
#include "host/opencl/group_too_large.hpp"
#include "host/opencl/kernel_log.hpp"

namespace conecl::ocl {

Launcher::Launcher(cl::Kernel kernel, const std::string& name, cl::CommandQueue queue,
                   std::size_t group_limit)
    : doing_("running the kernel " + name),
      queue_(std::move(queue)),
      kernel_(std::move(kernel)),
      group_limit_(group_limit) {}

void Launcher::narrow_to(std::size_t group) {
  group_limit_ = std::min(group_limit_, group);
  is_narrowed_ = true;
}

cl::Event Launcher::enqueue(const Launch& launch, cl_uint arguments) {
  const cl_uint declared = kernel_.getInfo<CL_KERNEL_NUM_ARGS>();
  if (arguments != declared) fail("{}: it takes {} arguments, not {}", doing_, declared, arguments);
  auto items = launch.items;
  auto group = launch.group;
  const auto group_size = [&] { return group[0] * group[1] * group[2]; };
  while (launch.may_narrow && group[0] > 1 && group_size() > group_limit_) group[0] /= 2;
  if (is_narrowed_ && group[0] > group_limit_)
    items[0] = divide_up(items[0], std::exchange(group[0], group_limit_)) * group_limit_;
  if (group_size() > group_limit_) {
    throw GroupTooLarge(fmt::format("{} needs {} work-items a group, and the driver allows it {}",
                                    doing_, group_size(), group_limit_),
                        static_cast<int>(group_limit_));
  }
  const cl::NDRange all(round_up(items[0], group[0]), round_up(items[1], group[1]),
                        round_up(items[2], group[2]));
  const std::vector<cl::Event> waits = wait_list(launch.after);
  cl::Event done;
  check(queue_.enqueueNDRangeKernel(kernel_, cl::NullRange, all, {group[0], group[1], group[2]},
                                    &waits, &done),
        doing_);
  // Another queue may wait for this event, which never completes unless the queue is flushed.
  check(queue_.flush(), doing_);
  if (KernelLog::is_active()) KernelLog::note_launched(kernel_.getInfo<CL_KERNEL_FUNCTION_NAME>());
  return done;
}

}  // namespace conecl::ocl
