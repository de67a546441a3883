#pragma once

#include <array>
#include <string>
#include <type_traits>

#include "host/opencl/opencl.hpp"

namespace conecl::ocl {

/// How many work-items a launch needs. They are rounded up to whole groups, so kernels check
/// bounds.
struct Launch {
  std::array<std::size_t, 3> items{1, 1, 1};
  std::array<std::size_t, 3> group{1, 1, 1};
  std::vector<cl::Event> after;  ///< Commands of other queues that must finish first.
  bool may_narrow = false;  ///< The kernel works in any group, so its own limit may halve group[0].

  /// `count` groups of `size` work-items along x, for each of `rows` along y.
  static Launch of_groups(std::size_t size, std::size_t count, std::size_t rows = 1) {
    return {{count * size, rows, 1}, {size, 1, 1}};
  }
};

/// A compiled kernel, and the one checked way to run it. Not for two threads at once.
class Launcher {
 public:
  Launcher(cl::Kernel kernel, const std::string& name, cl::CommandQueue queue,
           std::size_t group_limit);

  /// The most work-items in a group of this kernel, which may be fewer than the device allows.
  std::size_t group_limit() const { return group_limit_; }
  /// For a kernel that was compiled for narrower groups than its launches name. They keep their
  /// count of groups, or with may_narrow their count of work-items.
  void narrow_to(std::size_t group);

  /// Queues the kernel with its arguments in the order that it declares them.
  template <typename... Arguments>
  cl::Event operator()(const Launch& launch, const Arguments&... arguments) {
    static_assert((!std::is_same_v<Arguments, double> && ...), "kernels take no doubles");
    cl_uint index = 0;
    (check(kernel_.setArg(index++, arguments), doing_), ...);
    return enqueue(launch, index);
  }

 private:
  cl::Event enqueue(const Launch& launch, cl_uint arguments);

  std::string doing_;
  cl::CommandQueue queue_;
  cl::Kernel kernel_;
  std::size_t group_limit_;
  bool is_narrowed_ = false;
};

}  // namespace conecl::ocl
