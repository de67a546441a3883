#pragma once

#include <algorithm>
#include <span>

#include "host/opencl/runtime.hpp"

namespace conecl::ocl {

/// An array of the host's that kernels fill. A device that shares the host's memory writes it in
/// place; any other gets a buffer of its own.
class OutputArray {
 public:
  OutputArray(Runtime& runtime, std::span<std::byte> target);
  OutputArray(const OutputArray&) = delete;
  OutputArray& operator=(const OutputArray&) = delete;
  /// Waits for the kernels, which may still be writing to the target after a failure.
  ~OutputArray();

  const cl::Buffer& buffer() const { return buffer_; }
  /// Returns once the target holds what the commands up to `written` left in the buffer.
  void collect(const cl::Event& written);

 private:
  Runtime& runtime_;
  std::span<std::byte> target_;
  cl::Buffer buffer_;
};

/// Copies the start of a buffer into `target` on all cores, once `ready` has happened.
void download_into(Runtime& runtime, const cl::Buffer& buffer, const cl::Event& ready,
                   std::span<std::byte> target);

/// A buffer that is the host's array itself, for a device that shares its memory. Kernels may only
/// read it, and the array must stay as it is until they are done.
cl::Buffer borrow_array(const Runtime& runtime, std::span<const std::byte> bytes);

/// The same for an array that kernels may write as well.
cl::Buffer share_array(const Runtime& runtime, std::span<std::byte> bytes);

/// Maps fresh memory now, in huge pages and on all cores. Page faults at the first writes would
/// take longer than a GPU needs to fill it. It changes no content.
void prepare_pages(std::span<std::byte> bytes);

/// Adds `count` zeroed elements to a vector, quickly if they are many, and returns their bytes.
template <typename T>
std::span<std::byte> extend(std::vector<T>& values, std::size_t count) {
  const std::size_t before = values.size();
  if (before + count > values.capacity()) values.reserve(std::max(before + count, 2 * before));
  const auto added = std::as_writable_bytes(std::span(values.data() + before, count));
  prepare_pages(added);
  values.resize(before + count);
  return added;
}

}  // namespace conecl::ocl
