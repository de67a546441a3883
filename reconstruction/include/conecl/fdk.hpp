#pragma once

#include <conecl/device.hpp>
#include <conecl/export.hpp>
#include <conecl/fdk_options.hpp>
#include <conecl/field_of_view.hpp>
#include <conecl/geometry.hpp>
#include <conecl/observer.hpp>
#include <conecl/projections.hpp>
#include <conecl/stage_seconds.hpp>
#include <conecl/volume.hpp>

namespace conecl {

/// How a reconstruction is cut up and, once it has run, how it went.
struct FdkReport {
  Kernel kernel = Kernel::automatic;
  int passes = 0;  ///< How often the projections are read.
  int slabs = 0;
  int batch = 0;              ///< Views in one launch.
  std::uint64_t memory = 0;   ///< Bytes of working memory, on device and host together.
  std::optional<double> air;  ///< The air level, if it was estimated.
  std::uint64_t repaired_pixels = 0;
  double seconds = 0;
  StageSeconds stages;
  SolverReport solver;
};

/// Reconstructs a volume by the method of Feldkamp, Davis and Kress, in 1/mm. Projections stream in
/// and slabs stream out, so neither has to fit in memory. The observer hears every decision.
/// Throws Error for a geometry, grid or option that cannot work, before the sink is begun.
CONECL_API FdkReport fdk(const Device& device, const ProjectionSource& projections,
                         const Geometry& geometry, const Grid& grid, VolumeSink& sink,
                         const FdkOptions& options = {}, const Observer& observer = {});

/// The same, into a new float volume.
CONECL_API Volume fdk(const Device& device, const ProjectionSource& projections,
                      const Geometry& geometry, const Grid& grid, const FdkOptions& options = {},
                      const Observer& observer = {});

/// Both on several devices, which pull slabs as fast as they can and share `options.memory`.
CONECL_API FdkReport fdk(std::span<const Device> devices, const ProjectionSource& projections,
                         const Geometry& geometry, const Grid& grid, VolumeSink& sink,
                         const FdkOptions& options = {}, const Observer& observer = {});
CONECL_API Volume fdk(std::span<const Device> devices, const ProjectionSource& projections,
                      const Geometry& geometry, const Grid& grid, const FdkOptions& options = {},
                      const Observer& observer = {});

/// Gives the next slices to make, or a count of 0 when none are left. `most` is how many the device
/// takes in one pass over the projections.
using NextSlices = std::function<Range(int most)>;

/// Prepares the scan once, and then makes range after range, as one of several processes does. The
/// sink is begun with the whole grid and gets only these slices; a range may still be on its way
/// there when the next is asked for. The repaired pixels of all processes add up to the job's.
CONECL_API FdkReport fdk_ranges(const Device& device, const ProjectionSource& projections,
                                const Geometry& geometry, const Grid& grid, VolumeSink& sink,
                                const NextSlices& next, const FdkOptions& options,
                                const Observer& observer);

/// Makes the checks and decisions of fdk and stops there. It reads a few views, and opens no
/// device.
CONECL_API FdkReport plan_fdk(const DeviceInfo& device, const ProjectionSource& projections,
                              const Geometry& geometry, const Grid& grid,
                              const FdkOptions& options = {}, const Observer& observer = {});
CONECL_API FdkReport plan_fdk(std::span<const DeviceInfo> devices,
                              const ProjectionSource& projections, const Geometry& geometry,
                              const Grid& grid, const FdkOptions& options = {},
                              const Observer& observer = {});

}  // namespace conecl
