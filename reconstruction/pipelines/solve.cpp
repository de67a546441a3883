#include <conecl/solve.hpp>

#include "host/base/fail.hpp"
#include "reconstruction/pipelines/reconstruct.hpp"

namespace conecl {

FdkReport solve(std::span<const Device> devices, const ProjectionSource& projections,
                const Geometry& geometry, const Grid& grid, VolumeSink& sink,
                const FdkOptions& options, const Observer& observer) {
  return pipelines::reconstruct(devices, {projections, geometry, grid, options}, sink, observer);
}

Volume solve(const Device& device, const ProjectionSource& projections, const Geometry& geometry,
             const Grid& grid, const FdkOptions& options, const Observer& observer) {
  validate(grid);
  if (options.slices) fail("a range of slices needs a sink to go to");
  Volume volume{grid, Pixels(PixelType::float32, grid.voxels())};
  MemorySink sink(volume.voxels.as<float>());
  solve({&device, 1}, projections, geometry, grid, sink, options, observer);
  return volume;
}

}  // namespace conecl
