#include "reconstruction/slabs/downloader.hpp"

#include <utility>

#include "host/base/integers.hpp"
#include "host/base/ranges.hpp"
#include "host/base/stopwatch.hpp"
#include "host/memory/staging.hpp"
#include "reconstruction/slabs/retry.hpp"

namespace conecl::slabs {

void SlabTarget::write(int first_slice, std::span<const std::byte> voxels) {
  try {
    without_retry([&] { write_(first_slice, voxels); });
  } catch (...) {
    failure_ = std::current_exception();
    throw;
  }
  written_ += static_cast<std::int64_t>(voxels.size() / slice_bytes_);
}

std::int64_t SlabTarget::written() const {
  if (failure_) std::rethrow_exception(failure_);
  return written_;
}

SlabDownloader::SlabDownloader(Runtime& runtime, SlabTarget& target, int buffers, int piece)
    : runtime_(runtime), target_(target), piece_(piece), buffers_(buffers), downloads_(buffers) {}

void SlabDownloader::await_buffer(std::size_t later) {
  const Stopwatch watch;
  if (const auto& download = downloads_[(sent_ + later) % downloads_.size()]; download.valid())
    download.get();
  waited_ += watch.seconds();
}

cl::Buffer SlabDownloader::next_buffer(int slices, std::size_t later) {
  await_buffer(later);
  DeviceSlices& room = buffers_[(sent_ + later) % buffers_.size()];
  if (room.slices.count < slices) {
    room = {};
    room = {runtime_.buffer(target_.slice_bytes() * slices), {0, slices}};
  }
  return room.voxels;
}

// On the calling thread, where a failure can still lead to a smaller plan.
void SlabDownloader::pin_staging(int slices) {
  const int blocks = std::min(ocl::pinned_blocks, divide_up(slices, piece_));
  while (runtime_.info().discrete && std::ssize(staging_) < blocks)
    staging_.push_back(runtime_.pinned_pool().borrow(target_.slice_bytes() * piece_));
}

void SlabDownloader::send(const DeviceSlices& slab, const cl::Event& computed, Range wanted) {
  const Range part = overlap(slab.slices, wanted);
  if (part.count == 0) return;
  pin_staging(part.end() - slab.slices.first);
  const std::size_t slice = target_.slice_bytes();
  const auto write = [this, part, slice, first = slab.slices.first](
                         std::size_t offset, std::span<const std::byte> bytes) {
    const Range arrived{first + static_cast<int>(offset / slice),
                        static_cast<int>(bytes.size() / slice)};
    const Range kept = overlap(arrived, part);
    if (kept.count > 0) target_.write(kept.first, bytes.last(slice * kept.count));
  };
  const std::size_t bytes = slice * (part.end() - slab.slices.first);
  const auto download = [this, voxels = slab.voxels, computed, bytes, slice, write,
                         staging = staging_, before = last_download()]() mutable {
    // Taken out of the closure, or each slab would keep all those before it alive.
    if (const auto earlier = std::exchange(before, {}); earlier.valid()) earlier.get();
    bus_seconds_ += ocl::download_in_pieces(runtime_, std::exchange(voxels, {}), computed, bytes,
                                            slice * piece_, write, staging);
  };
  downloads_[sent_ % downloads_.size()] = std::async(std::launch::async, download);
  ++sent_;
}

void SlabDownloader::send_and_await_buffer(const DeviceSlices& slab, Range wanted) {
  // The caller moves on to its next buffer even if nothing is sent, so all must be free.
  if (overlap(slab.slices, wanted).count == 0) return finish();
  send(slab, ocl::compute_after(runtime_, {}), wanted);
  await_buffer();
}

void SlabDownloader::finish() {
  if (sent_ > 0) last_download().get();
}

}  // namespace conecl::slabs
