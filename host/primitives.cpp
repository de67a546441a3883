#include "host/primitives.hpp"

#include <boost/compute/algorithm/exclusive_scan.hpp>
#include <boost/compute/algorithm/transform_reduce.hpp>
#include <boost/compute/functional/convert.hpp>
#include <boost/compute/iterator/buffer_iterator.hpp>
#include <limits>

#include "host/fail.hpp"

namespace conecl {
namespace {

namespace compute = boost::compute;

// Lends our queue and buffer to Boost.Compute as a range of `count` values.
template <typename Algorithm>
void on_range(Runtime& runtime, const cl::Buffer& values, std::size_t count,
              const Algorithm& algorithm) {
  if (count > std::numeric_limits<std::int32_t>::max()) {
    fail("a scan or sum over {} values is too long: Boost.Compute counts in 32 bits", count);
  }
  if (count == 0) return;
  try {
    compute::command_queue queue(runtime.compute_queue()());
    const compute::buffer borrowed(values());
    const auto first = compute::make_buffer_iterator<cl_uint>(borrowed);
    algorithm(first, first + count, queue);
  } catch (const compute::opencl_error& error) {
    check(error.error_code(), "scanning or summing");
  }
}

}  // namespace

void exclusive_scan(Runtime& runtime, const cl::Buffer& counts, const cl::Buffer& sums,
                    std::size_t count) {
  if (counts() == sums()) fail("a scan cannot be done in place");
  on_range(runtime, counts, count, [&](const auto& first, const auto& last, auto& queue) {
    const compute::buffer borrowed(sums());
    compute::exclusive_scan(first, last, compute::make_buffer_iterator<cl_uint>(borrowed), queue);
  });
}

std::uint64_t reduce_sum(Runtime& runtime, const cl::Buffer& counts, std::size_t count) {
  cl_ulong total = 0;
  on_range(runtime, counts, count, [&](const auto& first, const auto& last, auto& queue) {
    compute::transform_reduce(first, last, &total, compute::convert<cl_ulong>(),
                              compute::plus<cl_ulong>(), queue);
  });
  return total;
}

}  // namespace conecl
