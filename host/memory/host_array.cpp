#include "host/memory/host_array.hpp"

#include "host/memory/staging.hpp"
#include "host/platform/host_memory.hpp"
#include "host/threads/parallel.hpp"

namespace conecl::ocl {
namespace {

constexpr std::size_t piece_bytes = std::size_t{16} << 20;

cl::Buffer wrap(const Runtime& runtime, cl_mem_flags access, std::span<const std::byte> bytes) {
  // Runtime::buffer handles a size of 0, and throws for one over the limit.
  if (bytes.empty() || bytes.size() > runtime.info().max_buffer)
    return runtime.buffer(bytes.size());
  cl_int status = CL_SUCCESS;
  cl::Buffer made(runtime.context(), access | CL_MEM_USE_HOST_PTR, bytes.size(),
                  const_cast<std::byte*>(bytes.data()), &status);
  check(status, "sharing an array with the device");
  return made;
}

}  // namespace

OutputArray::OutputArray(Runtime& runtime, std::span<std::byte> target)
    : runtime_(runtime),
      target_(target),
      buffer_(runtime.info().discrete ? runtime.buffer(target.size())
                                      : share_array(runtime, target)) {}

OutputArray::~OutputArray() { runtime_.compute_queue().finish(); }

void OutputArray::collect(const cl::Event& written) {
  if (target_.empty()) return wait_for(written);
  if (!runtime_.info().discrete) {
    // Reading a wrapped array on to itself moves nothing, and makes the device's writes visible.
    const std::vector<cl::Event> waits = wait_list({written});
    check(runtime_.download_queue().enqueueReadBuffer(buffer_, CL_TRUE, 0, target_.size(),
                                                      target_.data(), &waits),
          "taking a result from the device");
    return wait_for(written);
  }
  download_into(runtime_, buffer_, written, target_);
}

void download_into(Runtime& runtime, const cl::Buffer& buffer, const cl::Event& ready,
                   std::span<std::byte> target) {
  if (target.empty()) return;
  download_in_pieces(runtime, buffer, ready, target.size(), piece_bytes,
                     [&](std::size_t offset, std::span<const std::byte> piece) {
                       parallel_copy(piece, &target[offset]);
                     });
}

cl::Buffer borrow_array(const Runtime& runtime, std::span<const std::byte> bytes) {
  return wrap(runtime, CL_MEM_READ_ONLY, bytes);
}

cl::Buffer share_array(const Runtime& runtime, std::span<std::byte> bytes) {
  return wrap(runtime, CL_MEM_READ_WRITE, bytes);
}

void prepare_pages(std::span<std::byte> bytes) {
  using platform::huge_page;
  void* first = bytes.data();
  std::size_t length = bytes.size();
  if (std::align(huge_page, huge_page, first, length) == nullptr) return;
  const std::span pages(static_cast<std::byte*>(first), length / huge_page * huge_page);
  platform::use_huge_pages(pages);
  parallel_for(length / huge_page, [&](std::size_t page) {
    platform::populate_pages(pages.subspan(page * huge_page, huge_page));
  });
}

}  // namespace conecl::ocl
