#include "reconstruction/ct/projectors/pair/pair_plan.hpp"

#include <limits>

#include "host/base/fail.hpp"
#include "host/memory/memory_budget.hpp"
#include "reconstruction/ct/projectors/pair/pair_layout.hpp"

namespace conecl::ct {
namespace {

constexpr std::uint64_t impossible = std::numeric_limits<std::uint64_t>::max() / 4;

// Pinning more for one transfer would take longer than it saves.
int within_a_transfer(std::uint64_t bytes_each, int count, std::uint64_t bytes) {
  return static_cast<int>(std::clamp<std::uint64_t>(bytes / bytes_each, 1, count));
}

struct PairCosts {
  const DeviceInfo& device;
  const PairJob& job;
  const PairSettings& forward;
  const PairSettings& adjoint;

  std::uint64_t view_bytes() const { return sizeof(float) * job.view_pixels; }
  std::uint64_t slice_bytes() const { return sizeof(float) * job.size[0] * job.size[1]; }
  int transfer(int batch) const {
    return within_a_transfer(view_bytes(), batch,
                             std::clamp<std::uint64_t>(8 * view_bytes(), 64 << 20, 256 << 20));
  }
  slabs::UploadPlan upload(int slices) const {
    return {slices, within_a_transfer(slice_bytes(), divide_up(slices, 8), 16 << 20)};
  }

  // Whether a launch takes about a second or less. A cell costs as much as some voxels.
  bool is_brief(int views, int slices) const {
    const double cells = 1.0 * job.panel_columns * job.panel_rows * (job.is_resampled ? 100 : 10);
    const bool is_plain =
        forward.kernel == PairKernel::portable || adjoint.kernel == PairKernel::portable;
    const double updates = (1.0 * job.size[0] * job.size[1] * slices + cells) * views;
    return updates * (is_plain ? 30 : 1) <=
           device.compute_units * (device.type == DeviceType::cpu ? 1e9 : 3e8);
  }

  std::uint64_t of_views(int batch) const {
    const std::uint64_t images = view_bytes() * transfer(batch);
    const std::uint64_t cells =
        job.is_resampled ? sizeof(float) * job.panel_columns * job.panel_rows * batch : 0;
    const std::uint64_t work = std::max(
        column_sums(adjoint.kernel, device, job.panel_columns, job.panel_rows, batch).bytes,
        band_bytes(forward, device, job.panel_columns, job.panel_rows, batch));
    if (std::max({images, cells, work}) > device.max_buffer) return impossible;
    return (device.discrete ? 2 + ocl::pinned_blocks : 2) * images + cells + work;
  }

  std::uint64_t of_slices(int slices) const {
    const std::array size{job.size[0], job.size[1], slices};
    std::uint64_t lines = 0;
    for (int axis = 0; axis < 3; ++axis) {
      if (!job.has_lines[axis]) continue;
      const auto [x, y, z] = panel_axes(axis);
      lines = std::max(lines, line_sums(forward.kernel, device, {size[x], size[y], size[z]}).bytes);
    }
    if (std::max(lines, slice_bytes() * slices) > device.max_buffer) return impossible;
    return lines + slice_bytes() * upload(slices).slices_held(device);
  }
};

// The largest count from 1 to `most` that fits, or else 1.
int largest_fitting(int most, const std::function<bool(int)>& fits) {
  int low = 1;
  while (low < most) {
    const int middle = low + (most - low + 1) / 2;
    if (fits(middle)) {
      low = middle;
    } else {
      most = middle - 1;
    }
  }
  return low;
}

}  // namespace

PairJob PairJob::of(const Geometry& geometry, const Grid& grid, std::span<const ViewPanel> panels) {
  PairJob job{grid.size, std::size_t{1} * geometry.columns * geometry.rows,
              static_cast<int>(panels.size())};
  for (const ViewPanel& panel : panels) {
    job.panel_columns = std::max(job.panel_columns, panel.columns);
    job.panel_rows = std::max(job.panel_rows, panel.rows);
    job.is_resampled = job.is_resampled || panel.is_resampled;
    job.has_lines[panel.line_axis] = true;
  }
  return job;
}

PairPlan plan_pair(const DeviceInfo& device, const PairJob& job, const PairSettings& forward,
                   const PairSettings& adjoint, std::uint64_t budget) {
  const PairCosts costs{device, job, forward, adjoint};
  const std::uint64_t least = costs.of_views(1) + costs.of_slices(1);
  if (least >= impossible) {
    fail("{} has no buffer large enough for a slice of {} x {} voxels, or a view of {} pixels",
         device.name, job.size[0], job.size[1], job.view_pixels);
  }
  if (least > budget) ocl::refuse_budget(budget, least, job.size);

  // Views get a third of a tight budget, since each slab takes them all again.
  const std::uint64_t for_views =
      std::min(budget - costs.of_slices(1),
               std::max(budget / 3, budget - std::min(budget, costs.of_slices(job.size[2]))));
  int batch = largest_fitting(std::min(job.views, std::max(forward.batch, adjoint.batch)),
                              [&](int count) { return costs.of_views(count) <= for_views; });
  // A long launch cannot be cancelled, and trips a display's watchdog. Slabs get thinner first,
  // since a batch of a few views would spend its time on adding to the volume.
  const int briefly = largest_fitting(job.size[2], [&](int count) {
    return count <= 128 || costs.is_brief(std::min(batch, 8), count);
  });
  const int slices = largest_fitting(
      briefly, [&](int count) { return costs.of_views(batch) + costs.of_slices(count) <= budget; });
  const int thickness = divide_up(job.size[2], divide_up(job.size[2], slices));
  batch = largest_fitting(batch, [&](int count) { return costs.is_brief(count, thickness); });
  return {batch, costs.transfer(batch), costs.upload(thickness),
          costs.of_views(batch) + costs.of_slices(thickness)};
}

}  // namespace conecl::ct
