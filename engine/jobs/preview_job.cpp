#include "engine/jobs/preview_job.hpp"

#include <algorithm>
#include <conecl/solve.hpp>

#include "engine/jobs/aligned_scan.hpp"
#include "engine/jobs/describe.hpp"
#include "engine/jobs/drawing/contact_sheet.hpp"
#include "engine/jobs/output_guard.hpp"
#include "host/base/fail.hpp"
#include "reconstruction/pipelines/reconstruct.hpp"
#include "reconstruction/slabs/progress.hpp"

namespace conecl::jobs {
namespace {

std::string height_label(double z) {
  return fmt::format("z = {:.4g} mm", std::abs(z) < 1e-9 ? 0 : z);
}

Scan open_for_preview(const Device& device, ScanSettings& settings, const PreviewOptions& options,
                      const Observer& observer) {
  Scan scan = open_aligned_scan(device, settings, observer);
  refuse_overwriting({options.output}, scan.input_files);
  if (!std::exchange(scan.options.filter, {}).empty())
    observer.note("the preview's slices have no neighbours, so it leaves out the filter steps");
  return scan;
}

// `count` slices of `whole`, `step` millimetres apart about the height z.
Grid few_slices(const Grid& whole, int count, double step, double z) {
  const Vec3 centre = whole.centre();
  return Grid::centred({whole.size[0], whole.size[1], count},
                       {whole.spacing.x, whole.spacing.y, step}, {centre.x, centre.y, z});
}

Image draw(const Device& device, Surface surface, const PreviewOptions& options,
           const Observer& observer) {
  return render(finish_mesh(device, std::move(surface), options.mesh, observer).surface.mesh,
                options.view);
}

}  // namespace

Image preview_volume(const std::filesystem::path& volume, const PreviewOptions& options,
                     const Observer& observer) {
  const auto reader = open_volume(volume);
  warn_of_doubts(volume, reader->info(), observer);
  refuse_overwriting({options.output}, reader->info().files);
  const Grid& grid = reader->info().grid;
  const auto height_of = [&](double slice) {
    return grid.position({(grid.size[0] - 1) / 2.0, (grid.size[1] - 1) / 2.0, slice}).z;
  };
  const int count = options.z ? 1 : std::min(options.slices, grid.size[2]);
  std::vector<LabelledSlice> slices;
  for (int i = 0; i < count; ++i) {
    const double index =
        std::floor(options.z ? (*options.z - height_of(0)) / (height_of(1) - height_of(0)) + 0.5
                             : (i + 1.0) * grid.size[2] / (count + 1));
    if (!(index >= 0 && index < grid.size[2])) {
      fail("z = {} mm is outside the volume, whose slices run from {:.5g} to {:.5g} mm",
           options.z.value_or(0), height_of(0), height_of(grid.size[2] - 1));
    }
    slices.push_back({height_label(height_of(index)), std::vector<float>(grid.slice_voxels())});
    reader->read(static_cast<int>(index), slices.back().voxels);
  }
  return contact_sheet(slices, grid, options.range);
}

Image preview_scan(const Device& device, ScanSettings settings, const PreviewOptions& options,
                   const Observer& observer) {
  const Scan scan = open_for_preview(device, settings, options, observer);
  observer.note("scan: " + describe_geometry(scan));
  const Grid whole = make_grid(scan.geometry, settings.volume, scan.options);
  const int count = options.z ? 1 : options.slices;
  const double step = count == 1 ? whole.spacing.z : whole.size[2] * whole.spacing.z / (count + 1);
  const Grid grid = few_slices(whole, count, step, options.z.value_or(whole.centre().z));
  // FDK's voxels are points, so it makes slices that lie far apart in one pass. A solver's are
  // boxes.
  const int at_once = scan.options.solver.streams() ? count : 1;
  std::vector<LabelledSlice> slices;
  for (int first = 0; first < count; first += at_once) {
    const Grid part = at_once == count
                          ? grid
                          : few_slices(whole, 1, whole.spacing.z, grid.origin.z + first * step);
    const Volume volume =
        solve(device, *scan.projections, scan.geometry, part, scan.options,
              slabs::part_of(observer, 1.0 * first / count, 1.0 * at_once / count));
    for (int i = 0; i < at_once; ++i) {
      const auto voxels =
          volume.voxels.as<float>().subspan(i * grid.slice_voxels(), grid.slice_voxels());
      slices.push_back(
          {height_label(grid.origin.z + (first + i) * step), {voxels.begin(), voxels.end()}});
    }
  }
  return contact_sheet(slices, grid, options.range);
}

Image preview_sweep(const Device& device, ScanSettings settings, const Sweep& sweep,
                    const PreviewOptions& options, const Observer& observer) {
  // Offset and roll are found together: neither can be found while the other is wrong.
  if ((sweep.key == "centre_offset_px" && settings.find_roll) ||
      (sweep.key == "roll_deg" && settings.find_centre_offset)) {
    settings.find_centre_offset = settings.find_roll = true;
    open_aligned_scan(device, settings, observer);
  }
  std::optional<Grid> grid;
  std::vector<LabelledSlice> slices;
  for (const std::string& value : sweep.values) {
    const double share = 1.0 / sweep.values.size();
    const Observer part = slabs::part_of(observer, share * slices.size(), share);
    ScanSettings trial = settings;
    set_scan_key(trial, sweep.key, value);
    const Scan scan = open_for_preview(device, trial, options, part);
    if (!grid) {
      const Grid whole = make_grid(scan.geometry, settings.volume, scan.options);
      // A wrong roll hardly shows in the mid-plane.
      const double lift = sweep.key == "roll_deg" ? whole.size[2] * whole.spacing.z / 4 : 0;
      grid = few_slices(whole, 1, whole.spacing.z, options.z.value_or(whole.centre().z + lift));
      observer.note("the sweep shows the slice at " + height_label(grid->origin.z));
    }
    const Volume slice = solve(device, *scan.projections, scan.geometry, *grid, scan.options, part);
    slices.push_back({fmt::format("{} = {}", sweep.key, value), slice.voxels.to_float()});
  }
  return contact_sheet(slices, grid.value(), options.range);
}

Image preview_volume_surface(const Device& device, const std::filesystem::path& volume,
                             const PreviewOptions& options, const Observer& observer) {
  const auto [info, voxels] = stream_volume(volume);
  refuse_overwriting({options.output}, info.files);
  warn_of_doubts(volume, info, observer);
  return draw(device, extract_surface(device, voxels, options.mesh.surface, observer), options,
              observer);
}

Image preview_scan_surface(const Device& device, ScanSettings settings,
                           const PreviewOptions& options, const Observer& observer) {
  const Scan scan = open_aligned_scan(device, settings, observer);
  refuse_overwriting({options.output}, scan.input_files);
  const Grid grid = make_grid(scan.geometry, settings.volume, scan.options);
  auto made = pipelines::reconstruct_surface({&device, 1},
                                             {*scan.projections, scan.geometry, grid, scan.options},
                                             nullptr, options.mesh.surface, observer);
  return draw(device, std::move(made.surface), options, observer);
}

}  // namespace conecl::jobs
