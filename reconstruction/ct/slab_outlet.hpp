#pragma once

#include <conecl/volume.hpp>
#include <future>

#include "reconstruction/ct/backprojector.hpp"

namespace conecl {

/// Sends finished slabs to a sink from another thread, while the next slab is computed.
class SlabOutlet {
 public:
  /// Slabs take turns in `buffers` buffers, so none may be thicker than an earlier one. They reach
  /// the sink `piece` slices at a time; with no sink they stay on the device.
  SlabOutlet(Runtime& runtime, const Grid& grid, VolumeSink* sink, int buffers, int piece);

  /// A new slab in the next buffer. It waits until that buffer's last slab has left.
  DeviceSlab open(Range slices, float start);
  /// Sends the slab that was opened last, once `computed` has happened.
  void send(const DeviceSlab& slab, const cl::Event& computed);
  /// Waits for every slab, throws what the sink threw, and adds the times to `clock`.
  void finish(StageClock& clock);

 private:
  std::shared_future<void> last_leaving() const {
    return leaving_[(sent_ + leaving_.size() - 1) % leaving_.size()];
  }

  Runtime& runtime_;
  VolumeSink* sink_;
  std::size_t slice_bytes_;

  int piece_;
  std::size_t sent_ = 0;
  double download_seconds_ = 0;
  double write_seconds_ = 0;
  std::vector<cl::Buffer> buffers_;
  // Last, so that they are waited for before the members above go.
  std::vector<std::shared_future<void>> leaving_;
};

}  // namespace conecl
