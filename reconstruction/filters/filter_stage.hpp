#pragma once

#include "reconstruction/filters/slab_filter.hpp"

namespace conecl::filters {

/// A filter chain between the producer of a volume's slabs and their use, on one device.
struct FilterStage {
  SlabFilterJob job;  ///< For the whole volume.
  int thickness = 1;  ///< Slices that it gives out at a time.

  /// Nothing for an empty chain. Throws Error for one that cannot take such a volume, or measures.
  static std::optional<FilterStage> of(const FilterChain& chain, const Grid& grid, PixelType type);

  /// The same with up to `most` slices at a time in a third of `budget`, or else with one.
  FilterStage within(const DeviceInfo& device, std::uint64_t budget, int most) const;

  std::uint64_t memory() const { return job.memory(thickness); }
  int halo() const { return 2 * job.shape().reach; }
  Range needed(Range wanted) const { return job.shape().with_halo(wanted, job.wanted); }

  /// Takes the slabs of needed(wanted), and gives those of `wanted` to `emit`, in `outputs` buffers
  /// by turns.
  slabs::SlabTap before(Runtime& runtime, Range wanted, int outputs,
                        const slabs::SlabTap& emit) const;
};

/// Throws TooLittleMemory unless stream_filtered could run the job within `memory`.
void require_memory(const DeviceInfo& device, const SlabFilterJob& job, std::uint64_t memory);

}  // namespace conecl::filters
