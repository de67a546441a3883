#pragma once

#include <conecl/fdk.hpp>

namespace conecl {

/// Reconstructs by the method in `options.solver`, and is otherwise like fdk. Every method but
/// plain fdk holds the whole scan and volume, and takes no `slices`. Throws Error, before the sink
/// is begun, if the iterations diverge.
CONECL_API FdkReport solve(std::span<const Device> devices, const ProjectionSource& projections,
                           const Geometry& geometry, const Grid& grid, VolumeSink& sink,
                           const FdkOptions& options, const Observer& observer = {});

/// The same on one device, into a new float volume.
CONECL_API Volume solve(const Device& device, const ProjectionSource& projections,
                        const Geometry& geometry, const Grid& grid, const FdkOptions& options,
                        const Observer& observer = {});

}  // namespace conecl
