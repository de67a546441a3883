#include "reconstruction/surface/fdk_surface.hpp"

#include "host/fail.hpp"
#include "host/memory_budget.hpp"
#include "host/stopwatch.hpp"
#include "host/text.hpp"
#include "reconstruction/ct/fdk_run.hpp"
#include "reconstruction/surface/level.hpp"
#include "reconstruction/surface/slab_mesher.hpp"

namespace conecl {
namespace {

std::uint64_t mesh_share(std::uint64_t budget) { return budget / 8; }

}  // namespace

std::uint64_t memory_beside_meshing(const DeviceInfo& device, const Grid& grid,
                                    std::uint64_t requested) {
  const std::uint64_t budget = memory_budget(device, requested);
  const std::uint64_t slices = budget / (sizeof(float) * grid.slice_voxels());
  // Counted as if there were seams, since the plan that decides it is still to be made.
  const int thickness = static_cast<int>(std::min<std::uint64_t>(slices, grid.size[2] - 1));
  const std::uint64_t meshing =
      mesh_share(budget) + SlabMesher::working_memory(device, grid, PixelType::float32, thickness);
  if (meshing >= budget) {
    fail("meshing slices of {} x {} voxels takes {} of the {} of memory allowed; allow more",
         grid.size[0], grid.size[1], format_bytes(meshing), format_bytes(budget));
  }
  return budget - meshing;
}

FdkSurface fdk_surface(const Device& device, const ProjectionSource& projections,
                       const Geometry& geometry, const Grid& grid, VolumeSink* sink,
                       FdkOptions fdk_options, const SurfaceOptions& options,
                       const Observer& observer) {
  const Stopwatch watch;
  validate(options, grid);
  if (fdk_options.slices.value_or(Range{0, grid.size[2]}) != Range{0, grid.size[2]})
    fail("a mesh needs the whole volume, not a range of its slices");
  Runtime& runtime = device.runtime();
  const MeshLimits limits{mesh_share(memory_budget(device.info(), fdk_options.memory))};
  fdk_options.memory = memory_beside_meshing(device.info(), grid, fdk_options.memory);
  const FdkJob job =
      make_fdk_job(device.info(), projections, geometry, grid, fdk_options, observer);

  std::optional<LevelFinder> finder;
  std::optional<SlabMesher> mesher;
  const auto start_meshing = [&](double level) {
    mesher.emplace(runtime, grid, PixelType::float32, level, options, limits);
  };
  if (options.level.kind == Level::Kind::absolute) {
    start_meshing(options.level.value);
  } else {
    finder.emplace(runtime, PixelType::float32, options.level);
  }
  DeviceSlices whole;
  const auto take = [&](const cl::Buffer& voxels, Range slices) {
    if (mesher) return mesher->add({voxels, slices});
    finder->add(voxels, grid.slice_voxels() * slices.count);
    if (slices.count == grid.size[2]) whole = {voxels, slices};
  };
  FdkReport report = run_fdk_job(device, job, sink, take, observer);

  if (finder) {
    start_meshing(finder->level(observer));
    if (whole.slices.count > 0) {
      take(whole.voxels, whole.slices);
    } else {
      observer.note(
          "the volume is in several slabs, so it is reconstructed once more to mesh it at "
          "that level; a level given as a value saves this");
      run_fdk_job(device, job, nullptr, take, {.on_progress = observer.on_progress});
    }
  }
  report.seconds = watch.seconds();
  return {report, mesher.value().finish(observer)};
}

}  // namespace conecl
