#pragma once

#include <conecl/device.hpp>
#include <conecl/observer.hpp>
#include <conecl/volume.hpp>
#include <string>

namespace conecl::regrid {

struct PlacedPart {
  std::string name;  ///< For messages.
  StreamedVolume volume;
  Vec3 shift;  ///< Of its first voxel, in the indices of the first part.
};

/// The grid that holds all parts, in which the first stays where it is. Throws Error if they leave
/// a gap, or if one lies within the slices of another.
Grid stitched_grid(std::span<const PlacedPart> parts);

/// Streams that grid as float32. One part fades into the next over the middle half of their
/// overlap, since a cone beam leaves the ends of each incomplete. `fill` is for voxels in no part.
void blend(const Device& device, std::span<const PlacedPart> parts, float fill,
           const WriteSlices& write, std::uint64_t memory, const Observer& observer);

}  // namespace conecl::regrid
