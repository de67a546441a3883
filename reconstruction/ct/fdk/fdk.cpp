#include <conecl/fdk.hpp>

#include "host/base/fail.hpp"
#include "reconstruction/ct/fdk/fdk_executor.hpp"
#include "reconstruction/ct/geometry/detector_use.hpp"
#include "reconstruction/ct/geometry/field_of_view.hpp"

namespace conecl {
namespace {

ct::FdkJob plain_job(const ProjectionSource& projections, const Geometry& geometry,
                     const Grid& grid, const FdkOptions& options, const Observer& observer) {
  if (const SolverOptions& solver = options.solver; !solver.streams()) {
    fail("the options ask for {}, which fdk() does not do; call solve()",
         solver.iterates() ? to_string(solver.method) : "the correction of metal");
  }
  return ct::make_fdk_job(projections, geometry, grid, options, observer);
}

}  // namespace

FdkReport fdk(std::span<const Device> devices, const ProjectionSource& projections,
              const Geometry& geometry, const Grid& grid, VolumeSink& sink,
              const FdkOptions& options, const Observer& observer) {
  ct::FdkExecutor executor(devices, plain_job(projections, geometry, grid, options, observer), {},
                           &sink, observer);
  executor.sweep({}, observer);
  return executor.report();
}

FdkReport fdk(const Device& device, const ProjectionSource& projections, const Geometry& geometry,
              const Grid& grid, VolumeSink& sink, const FdkOptions& options,
              const Observer& observer) {
  return fdk(std::span(&device, 1), projections, geometry, grid, sink, options, observer);
}

FdkReport fdk_ranges(const Device& device, const ProjectionSource& projections,
                     const Geometry& geometry, const Grid& grid, VolumeSink& sink,
                     const NextSlices& next, const FdkOptions& options, const Observer& observer) {
  ct::FdkExecutor executor({&device, 1}, plain_job(projections, geometry, grid, options, observer),
                           {.pulled = true}, &sink, observer);
  executor.pull(next, observer);
  return executor.report();
}

Volume fdk(std::span<const Device> devices, const ProjectionSource& projections,
           const Geometry& geometry, const Grid& grid, const FdkOptions& options,
           const Observer& observer) {
  validate(grid);
  if (options.slices) fail("a range of slices needs a sink to go to");
  Volume volume{grid, Pixels(PixelType::float32, grid.voxels())};
  MemorySink sink(volume.voxels.as<float>());
  fdk(devices, projections, geometry, grid, sink, options, observer);
  return volume;
}

Volume fdk(const Device& device, const ProjectionSource& projections, const Geometry& geometry,
           const Grid& grid, const FdkOptions& options, const Observer& observer) {
  return fdk(std::span(&device, 1), projections, geometry, grid, options, observer);
}

Grid make_grid(const Geometry& geometry, const VolumeRequest& request, const FdkOptions& options) {
  validate(geometry);
  const int bin = options.corrections.bin == 0 ? 1 : options.corrections.bin;
  const PixelRegion region = ct::used_region(geometry, options.corrections.crop_px, bin);
  return ct::default_grid(ct::cropped_and_binned(geometry, region, bin), request,
                          ct::outer_zones(options.weighting));
}

FdkReport plan_fdk(std::span<const DeviceInfo> devices, const ProjectionSource& projections,
                   const Geometry& geometry, const Grid& grid, const FdkOptions& options,
                   const Observer& observer) {
  return ct::plan_only(devices, plain_job(projections, geometry, grid, options, observer), {},
                       observer);
}

FdkReport plan_fdk(const DeviceInfo& device, const ProjectionSource& projections,
                   const Geometry& geometry, const Grid& grid, const FdkOptions& options,
                   const Observer& observer) {
  return plan_fdk(std::span(&device, 1), projections, geometry, grid, options, observer);
}

}  // namespace conecl
