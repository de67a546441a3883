#pragma once

#include <conecl/fdk.hpp>
#include <conecl/surface.hpp>

namespace conecl {

struct FdkSurface {
  FdkReport report;
  Surface surface;
};

/// From projections to a mesh, with each slab meshed where it was reconstructed. Without a sink no
/// voxel leaves the device. A level that is not absolute depends on the whole volume, so one of
/// several slabs is then reconstructed twice. fdk_options.memory covers both stages.
FdkSurface fdk_surface(const Device& device, const ProjectionSource& projections,
                       const Geometry& geometry, const Grid& grid, VolumeSink* sink,
                       FdkOptions fdk_options, const SurfaceOptions& options,
                       const Observer& observer);

/// What is left of `requested` bytes, or of the automatic budget, for reconstructing.
std::uint64_t memory_beside_meshing(const DeviceInfo& device, const Grid& grid,
                                    std::uint64_t requested);

}  // namespace conecl
