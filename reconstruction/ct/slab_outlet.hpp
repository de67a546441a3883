#pragma once

#include <conecl/volume.hpp>
#include <future>

#include "reconstruction/ct/backprojector.hpp"

namespace conecl {

/// Sends finished slabs to a sink from another thread, while the next slab is computed.
class SlabOutlet {
 public:
  /// Slabs have at most `thickest` slices, and reach the sink `piece` slices at a time. With no
  /// sink they stay on the device.
  SlabOutlet(Runtime& runtime, const Grid& grid, VolumeSink* sink, int thickest, int piece);

  /// A new slab in one of two buffers. It waits until that buffer's last slab has left.
  DeviceSlab open(Range slices, float start);
  /// Sends the slab that was opened last, once `computed` has happened.
  void send(const DeviceSlab& slab, const cl::Event& computed);
  /// Waits for every slab, throws what the sink threw, and adds the times to `clock`.
  void finish(StageClock& clock);

 private:
  Runtime& runtime_;
  VolumeSink* sink_;
  std::size_t slice_bytes_;
  int thickest_;
  int piece_;
  int sent_ = 0;
  double download_seconds_ = 0;
  double write_seconds_ = 0;
  std::array<cl::Buffer, 2> buffers_;
  // Last, so that they are waited for before the members above go.
  std::array<std::shared_future<void>, 2> leaving_;
};

}  // namespace conecl
