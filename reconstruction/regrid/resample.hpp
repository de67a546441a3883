#pragma once

#include <conecl/device.hpp>
#include <conecl/observer.hpp>
#include <conecl/range.hpp>
#include <conecl/volume.hpp>

#include "reconstruction/regrid/sampling.hpp"

namespace conecl::regrid {

/// Streams `slices` of the new grid, in the sampling's result_type, within `memory` bytes; 0 is
/// automatic. If the source is turned about x or y, each slab reads much of it again. Returns the
/// count of slabs.
int resample(const Device& device, const StreamedVolume& source, const Sampling& sampling,
             Range slices, const WriteSlices& write, std::uint64_t memory,
             const Observer& observer);

/// All of the new grid, as floats.
std::vector<float> resampled(const Device& device, const StreamedVolume& source,
                             const Sampling& sampling, std::uint64_t memory,
                             const Observer& observer);

/// The bytes below which resample refuses.
std::uint64_t least_memory(const DeviceInfo& device, const StreamedVolume& source,
                           const Sampling& sampling);

}  // namespace conecl::regrid
