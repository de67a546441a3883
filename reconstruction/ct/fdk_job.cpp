#include "reconstruction/ct/fdk_job.hpp"

#include <algorithm>

#include "host/fail.hpp"
#include "host/memory_budget.hpp"
#include "host/parallel.hpp"
#include "host/text.hpp"

namespace conecl {
namespace {

VoxelGeometry voxel_geometry(const PreparedScan& scan, const Weights& weights, const Grid& grid) {
  VoxelGeometry result{grid.size, weights.filtered_columns(scan.geometry.columns),
                       scan.geometry.rows};
  for (const View& view : scan.geometry.views) {
    result.views.push_back(voxel_matrix(projection_matrix(scan.geometry, view), grid,
                                        1 / frame_of(scan.orbit, view).radius,
                                        weights.widening_left));
  }
  require_in_front(result);
  if (result.rows_under({0, grid.size[2]}).count == 0) {
    const Vec3 centre = grid.centre();
    fail("the volume, centred at ({:.4g}, {:.4g}, {:.4g}) mm, lies outside the beam in every view",
         centre.x, centre.y, centre.z);
  }
  return result;
}

// A volume is centred on the origin unless told otherwise, but vectors may put the orbit anywhere.
void warn_if_orbit_is_elsewhere(const PreparedScan& scan, const Grid& grid,
                                const Observer& observer) {
  const Vec3& centre = scan.orbit.centre;
  const ViewFrame frame = mean_frame(scan.orbit, scan.geometry);
  const double height = scan.geometry.rows * norm(frame.row_step) / frame.magnification();
  const double along = dot(centre, scan.orbit.axis);
  const double across = norm(centre - along * scan.orbit.axis);
  const bool is_near =
      across < 0.1 * scan.orbit.radius * std::sin(scan.coverage.wide_fan) + scan.orbit.thickness &&
      std::abs(along) < height;
  if (is_near || norm(grid.centre()) > 1e-3 * grid.spacing.x) return;
  observer.warn(
      fmt::format("the volume is centred on the origin, but the orbit is not; to follow it, give "
                  "--centre {:.6g} {:.6g} {:.6g}",
                  centre.x, centre.y, centre.z));
}

Range slices_to_make(const Grid& grid, const FdkOptions& options) {
  const Range slices = options.slices.value_or(Range{0, grid.size[2]});
  if (slices.first < 0 || slices.count < 1 || slices.count > grid.size[2] - slices.first) {
    fail("slices {}:{} are not a part of the volume, whose slices are 0:{}", slices.first,
         std::int64_t{slices.first} + slices.count, grid.size[2]);
  }
  return slices;
}

void describe_plan(const Plan& plan, const Observer& observer) {
  int widest = 0;
  for (const Pass& pass : plan.passes) widest = std::max(widest, pass.rows.count);
  observer.note(fmt::format("kernel: {}, {} geometry", describe(plan.kernel.settings),
                            plan.kernel.upright ? "upright" : "general"));
  observer.note(fmt::format(
      "plan: {} slab{} of up to {} slices from {} pass{} over up to {} detector rows, in {}",
      plan.slab_count(), plan.slab_count() == 1 ? "" : "s", plan.thickest_slab(),
      plan.passes.size(), plan.passes.size() == 1 ? "" : "es", widest, format_bytes(plan.memory)));
}

}  // namespace

FdkJob make_fdk_job(const DeviceInfo& device, const ProjectionSource& projections,
                    const Geometry& geometry, const Grid& grid, const FdkOptions& options,
                    const Observer& observer) {
  validate(grid);
  const Range slices = slices_to_make(grid, options);
  const double voxel = std::min({grid.spacing.x, grid.spacing.y, grid.spacing.z});
  FdkJob job{.scan = prepare_scan(projections, geometry, options, voxel, observer),
             .grid = grid,
             .slices = slices,
             .window = options.window,
             .cutoff = options.cutoff,
             .start = options.water ? -1000.0F : 0.0F};
  const PreparedScan& scan = job.scan;
  job.weights = make_weights(scan.geometry, scan.orbit, scan.coverage, scan.extend_edges,
                             options.water ? 1000 / *options.water : 1);
  warn_if_orbit_is_elsewhere(scan, grid, observer);
  job.geometry = voxel_geometry(scan, job.weights, grid);
  const KernelShape kernel =
      choose_kernel(device, options.kernel, job.geometry, load_tuning(tuning_path(), device));
  job.plan = make_plan(
      {.device = device,
       .geometry = job.geometry,
       .preparation = scan.preparation,
       .raw = scan.source->shape(),
       .kernel = kernel,
       .filter = shape_filter(device, job.weights, scan.geometry.columns, kernel.by_columns()),
       .budget = memory_budget(device, options.memory),
       .host_threads = host_threads(),
       .slices = slices});
  describe_plan(job.plan, observer);
  job.report = {
      .kernel = kernel.settings.kernel,
      .passes = static_cast<int>(job.plan.passes.size()),
      .slabs = job.plan.slab_count(),
      .batch = job.plan.kernel.settings.batch,
      .memory = job.plan.memory,
      .air = options.normalisation.air ? std::nullopt : scan.preparation.normalisation.air};
  return job;
}

FdkReport plan_fdk(const DeviceInfo& device, const ProjectionSource& projections,
                   const Geometry& geometry, const Grid& grid, const FdkOptions& options,
                   const Observer& observer) {
  return make_fdk_job(device, projections, geometry, grid, options, observer).report;
}

}  // namespace conecl
