#include "reconstruction/pipelines/reconstruct.hpp"

#include "host/base/fail.hpp"
#include "reconstruction/ct/fdk/fdk_executor.hpp"
#include "reconstruction/surface/sweep_surface.hpp"

namespace conecl::pipelines {
namespace {

ct::FdkJob job_for(const Problem& problem, const Observer& observer) {
  return ct::make_fdk_job(problem.projections, problem.geometry, problem.grid, problem.options,
                          observer);
}

slabs::SlabUse meshing(const Problem& problem) {
  const Grid& grid = problem.grid;
  if (problem.options.slices.value_or(Range{0, grid.size[2]}) != Range{0, grid.size[2]})
    fail("a mesh needs the whole volume, not a range of its slices");
  const auto mesher_memory = [grid](const DeviceInfo& device, std::uint64_t budget) {
    const std::uint64_t slices = budget / (sizeof(float) * grid.slice_voxels());
    // Counted as if there were seams, since the plan that decides it is still to be made.
    const int thickness = static_cast<int>(std::min<std::uint64_t>(slices, grid.size[2] - 1));
    return slabs::VisitorMemory{
        surface::SlabMesher::working_memory(device, grid, PixelType::float32, thickness),
        budget / 8};
  };
  return {.visitor_memory = mesher_memory};
}

}  // namespace

Report plan(std::span<const DeviceInfo> devices, const Problem& problem, bool with_mesh,
            const Observer& observer) {
  slabs::SlabUse use = with_mesh ? meshing(problem) : slabs::SlabUse{};
  use.devices = static_cast<int>(devices.size());
  const ct::FdkJob job = job_for(problem, observer);
  return ct::planned_report(job, ct::plan_devices(devices, job, use, observer));
}

int first_revision_alike(const Problem& problem) {
  return job_for(problem, {}).first_revision_alike;
}

Report reconstruct(std::span<const Device> devices, const Problem& problem, VolumeSink& sink,
                   const Observer& observer) {
  return fdk(devices, problem.projections, problem.geometry, problem.grid, sink, problem.options,
             observer);
}

Report reconstruct_chunks(const Device& device, const Problem& problem, VolumeSink& sink,
                          const NextSlices& next, const Observer& observer) {
  return fdk_ranges(device, problem.projections, problem.geometry, problem.grid, sink, next,
                    problem.options, observer);
}

ReconstructedSurface reconstruct_surface(std::span<const Device> devices, const Problem& problem,
                                         VolumeSink* sink, SurfaceOptions options,
                                         const Observer& observer,
                                         const surface::TakeMeshPiece& take) {
  surface::validate(options, problem.grid);
  if (!options.filter.empty()) fail("the filter of a reconstruction belongs in its FdkOptions");
  options.memory = problem.options.memory;
  const slabs::SlabUse use = meshing(problem);
  ct::FdkExecutor executor(devices, job_for(problem, observer), use, sink, observer);
  int sweeps = 0;
  const auto sweep = [&](std::span<slabs::SlabVisitor* const> visitors) {
    if (++sweeps > 1 && executor.report().slabs > 1) {
      observer.note(
          "the volume is in several slabs, so it is reconstructed once more to mesh it at "
          "that level; a level given as a value saves this");
    }
    executor.sweep(visitors, observer);
  };
  Surface surface = surface::sweep_surface({devices, problem.grid, PixelType::float32, sweep},
                                           options, take, observer);
  return {executor.report(), std::move(surface)};
}

}  // namespace conecl::pipelines
