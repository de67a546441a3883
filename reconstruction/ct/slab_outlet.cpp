#include "reconstruction/ct/slab_outlet.hpp"

#include "host/staging.hpp"
#include "host/stopwatch.hpp"

namespace conecl {

SlabOutlet::SlabOutlet(Runtime& runtime, const Grid& grid, VolumeSink* sink, int buffers, int piece)
    : runtime_(runtime),
      sink_(sink),
      slice_bytes_(sizeof(float) * grid.slice_voxels()),
      piece_(piece),
      buffers_(buffers),
      leaving_(buffers) {}

DeviceSlab SlabOutlet::open(Range slices, float start) {
  const std::size_t slot = sent_ % buffers_.size();
  if (leaving_[slot].valid()) leaving_[slot].get();
  if (buffers_[slot]() == nullptr) buffers_[slot] = runtime_.buffer(slice_bytes_ * slices.count);
  return {buffers_[slot], slices, start};
}

void SlabOutlet::send(const DeviceSlab& slab, const cl::Event& computed) {
  if (sink_ == nullptr) return;
  const auto write = [this, first = slab.slices.first](std::size_t offset,
                                                       std::span<const std::byte> bytes) {
    const Stopwatch watch;
    sink_->write(first + static_cast<int>(offset / slice_bytes_),
                 {reinterpret_cast<const float*>(bytes.data()), bytes.size() / sizeof(float)});
    write_seconds_ += watch.seconds();
  };
  const auto leave = [this, slab, computed, write, before = last_leaving()]() mutable {
    // Taken out of the closure, or each slab would keep all those before it alive.
    if (const auto earlier = std::exchange(before, {}); earlier.valid()) earlier.get();
    download_seconds_ +=
        download_in_pieces(runtime_, slab.voxels, computed, slice_bytes_ * slab.slices.count,
                           slice_bytes_ * piece_, write);
  };
  leaving_[sent_++ % leaving_.size()] = std::async(std::launch::async, leave);
}

void SlabOutlet::finish(StageClock& clock) {
  if (sent_ > 0) last_leaving().get();
  clock.count(&StageSeconds::download, download_seconds_);
  clock.count(&StageSeconds::write, write_seconds_);
}

}  // namespace conecl
