#pragma once

#include <algorithm>
#include <cmath>
#include <conecl/pixels.hpp>
#include <functional>
#include <limits>

#include "host/opencl/runtime.hpp"

namespace conecl::ocl {

/// A tiny job whose result is known. It runs the very programs of a real job, in groups of the same
/// size, so that it costs no compiling.
struct KnownAnswer {
  std::string what;  ///< Such as "the ramp filter".
  /// Either of these tells its programs from the other ones of `what`: the values that go into
  /// their defines, or a function that asks the runtime for them.
  std::string variant;
  std::function<void()> compile;
  double limit = 0;
  std::function<double()> error;  ///< Runs the job. NaN fails.
  /// May point to the bound within which the job picks its groups. The check then lowers that bound
  /// to the kernels' own limits.
  int* most_items = nullptr;
};

/// Empty if the answer is right; otherwise what is wrong, which may also be that a program does not
/// compile or run. The job runs only if no verdict is kept. Within the job, all checks pass.
std::string fault_in(Runtime& runtime, const KnownAnswer& answer);

/// Throws Error for a fault.
void require(Runtime& runtime, const KnownAnswer& answer);

/// Such as "llvmpipe with the driver rusticl 25.0.7".
std::string with_driver(const DeviceInfo& device);
/// For a job that avoids a fault by the kernel `instead`.
std::string other_kernel_warning(const DeviceInfo& device, std::string_view instead,
                                 std::string_view fault);
/// Throws the Error for a fault that no other kernel avoids.
[[noreturn]] void distrust(const DeviceInfo& device, std::string_view fault);

/// The runtime calls this for each program that it is asked for.
void note_program(std::string_view key);

/// Values from 0 to 1 without a pattern.
std::vector<float> jumbled_values(std::size_t count);

/// The values, which the type must be able to hold, on the device.
cl::Buffer upload_as(Runtime& runtime, PixelType type, const std::vector<float>& values);

inline constexpr double all_wrong = std::numeric_limits<double>::infinity();
/// The error of a job that passed, but that a faulty kernel could pass too. No verdict is kept.
inline constexpr double undecided = -all_wrong;

/// The largest difference, over the largest expected value. NaN or another count is all wrong.
template <typename Found, typename Expected>
double worst_error(const Found& found, const Expected& expected) {
  if (found.size() != expected.size() || expected.empty()) return all_wrong;
  double worst = 0;
  double largest = 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    const double error = std::abs(static_cast<double>(found[i]) - expected[i]);
    worst = std::isnan(error) ? all_wrong : std::max(worst, error);
    largest = std::max(largest, std::abs(static_cast<double>(expected[i])));
  }
  return worst == 0 ? 0 : worst / largest;
}

}  // namespace conecl::ocl
