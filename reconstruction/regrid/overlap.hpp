#pragma once

#include <conecl/device.hpp>
#include <conecl/observer.hpp>
#include <conecl/volume.hpp>

namespace conecl::regrid {

struct Overlap {
  Vec3 shift;  ///< Where the second volume's first voxel lies, in the first's indices.
  double correlation = 0;
  double error = 0;   ///< A rough standard error of the shift's worst axis, in voxels.
  std::string fault;  ///< Why there is no match, as the end of a sentence; empty if there is one.
};

/// Finds how two volumes with equal voxels overlap along z, whichever is on top. They are matched
/// whole while binned, and then in ever finer windows, so they need not fit in memory.
Overlap find_overlap(const Device& device, const StreamedVolume& a, const StreamedVolume& b,
                     std::uint64_t memory, const Observer& observer);

}  // namespace conecl::regrid
