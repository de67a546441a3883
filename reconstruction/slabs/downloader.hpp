#pragma once

#include <conecl/volume.hpp>
#include <future>
#include <vector>

#include "host/opencl/runtime.hpp"
#include "reconstruction/slabs/device_slices.hpp"

namespace conecl::slabs {

/// Where one device's slices go. It outlasts the attempts at a job, so that one which starts again
/// in less memory writes no slice twice.
class SlabTarget {
 public:
  SlabTarget(std::size_t slice_bytes, WriteSlices write)
      : slice_bytes_(slice_bytes), write_(std::move(write)) {}

  std::size_t slice_bytes() const { return slice_bytes_; }
  void write(int first_slice, std::span<const std::byte> voxels);
  /// The count of slices so far, while no downloader is at work. Throws what a write threw.
  std::int64_t written() const;

 private:
  std::size_t slice_bytes_;
  WriteSlices write_;
  std::int64_t written_ = 0;
  std::exception_ptr failure_;
};

/// Sends finished slabs to the host from another thread, while the next slab is computed.
class SlabDownloader {
 public:
  /// Slabs take turns in `buffers` buffers, and reach the target at most `piece` slices at a time.
  SlabDownloader(Runtime& runtime, SlabTarget& target, int buffers, int piece);

  /// The buffer for the next slab, or for one so many `later`. It waits until that buffer's last
  /// slab has been downloaded.
  cl::Buffer next_buffer(int slices, std::size_t later = 0);
  /// Sends what a slab has of `wanted`, once `computed` has happened.
  void send(const DeviceSlices& slab, const cl::Event& computed, Range wanted);
  /// For a caller with as many buffers of its own: sends a slab once the compute queue has finished
  /// it, and waits until the caller's next buffer is free.
  void send_and_await_buffer(const DeviceSlices& slab, Range wanted);
  /// Waits for every slab, and throws what a write threw.
  void finish();

  /// The seconds that it has waited for buffers.
  double waited() const { return waited_; }
  /// The seconds on the bus, after finish.
  double bus_seconds() const { return bus_seconds_; }

 private:
  std::shared_future<void> last_download() const {
    return downloads_[(sent_ + downloads_.size() - 1) % downloads_.size()];
  }
  void await_buffer(std::size_t later = 0);
  void pin_staging(int slices);

  Runtime& runtime_;
  SlabTarget& target_;
  int piece_;
  std::size_t sent_ = 0;
  double waited_ = 0;
  double bus_seconds_ = 0;
  std::vector<DeviceSlices> buffers_;
  std::vector<ocl::PinnedPool::Block> staging_;
  // Last, so that they are waited for before the members above go.
  std::vector<std::shared_future<void>> downloads_;
};

}  // namespace conecl::slabs
