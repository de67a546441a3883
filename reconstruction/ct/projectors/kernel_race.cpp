#include "reconstruction/ct/projectors/kernel_race.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <conecl/error.hpp>

#include "host/base/stopwatch.hpp"
#include "reconstruction/ct/projectors/backprojector.hpp"

namespace conecl::ct {
namespace {

constexpr int race_slices = 64;
constexpr int race_views = 12;

// The volume's middle, with a few blocks for each core, in views spread over the scan.
VoxelGeometry sample_of(const VoxelGeometry& geometry, int cores) {
  const int side = 64 * std::min(static_cast<int>(std::ceil(std::sqrt(2.0 * cores))), 8);
  const auto [x, y, z] = geometry.size;
  VoxelGeometry sample{{std::min(x, side), std::min(y, side), std::min(z, race_slices)},
                       geometry.columns,
                       geometry.rows};
  const std::size_t views = std::min<std::size_t>(geometry.views.size(), race_views);
  for (std::size_t i = 0; i < views; ++i)
    sample.views.push_back(geometry.views[i * geometry.views.size() / views]);
  return sample;
}

// The least of several runs, since other programs only ever add time. The first run compiles. The
// views may stay zero: no kernel's speed depends on them.
double seconds_of(Runtime& runtime, const KernelShape& shape, const VoxelGeometry& sample) {
  const Range slices{0, sample.size[2]};
  slabs::StageClock clock;
  Backprojector backprojector(runtime, shape, sample, sample.rows_under(slices), clock);
  const int views = static_cast<int>(sample.views.size());
  const ViewBatch batch{backprojector.make_views(views),
                        backprojector.upload_matrices(sample.views), views};
  DeviceSlab slab{runtime.buffer(sizeof(float) * sample.size[0] * sample.size[1] * slices.count),
                  slices};
  double least = HUGE_VAL;
  for (int run = 0; run < 4; ++run) {
    const Stopwatch watch;
    ocl::wait_for(backprojector.add(batch, slab));
    least = std::min(least, watch.seconds());
  }
  return least;
}

}  // namespace

bool affords_race(const DeviceInfo& device, const VoxelGeometry& geometry, int slices,
                  std::uint64_t memory) {
  const double updates = 1.0 * geometry.size[0] * geometry.size[1] * slices * geometry.views.size();
  const VoxelGeometry sample = sample_of(geometry, device.compute_units);
  const Range band = sample.rows_under({0, sample.size[2]});
  const std::uint64_t bytes = ViewLayout::by_halves(sample.columns, band.count).bytes(race_views) +
                              sizeof(float) * sample.size[0] * sample.size[1] * race_slices;
  return updates > 3e9 * device.compute_units && (memory == 0 || bytes < memory);
}

void put_faster_first(Runtime& runtime, const VoxelGeometry& geometry,
                      std::span<KernelShape> shapes, bool may_race) {
  if (shapes.size() < 2 || !shapes[0].by_columns() || !shapes[1].by_columns() ||
      shapes[0].settings.pairs == shapes[1].settings.pairs)
    return;
  const Workload workload = classify(geometry);
  // The permutes need twice the registers whenever the voxels' distance doubles.
  const std::string question = fmt::format(
      "which is faster for {} at {} rows a voxel: {} or {}", workload.name(),
      std::bit_ceil(static_cast<unsigned>(std::ceil(std::max(workload.rows_a_voxel, 2.0)))),
      describe(shapes[0].settings), describe(shapes[1].settings));
  std::optional<std::string> winner = runtime.verdicts().find(question);
  if (!winner) {
    const VoxelGeometry sample = sample_of(geometry, runtime.info().compute_units);
    // A thin volume, or one whose middle misses the detector, tells nothing about later jobs.
    if (!may_race || sample.size[2] < race_slices || sample.rows_under({0, race_slices}).count == 0)
      return;
    std::array seconds{HUGE_VAL, HUGE_VAL};
    try {
      for (const int i : {0, 1, 0, 1})
        seconds[i] = std::min(seconds[i], seconds_of(runtime, shapes[i], sample));
    } catch (const Error&) {
      return;  // The job's own use of that kernel, or of that memory, reports the fault.
    }
    winner = describe(shapes[seconds[1] < seconds[0] ? 1 : 0].settings);
    runtime.verdicts().keep(question, *winner);
  }
  if (*winner == describe(shapes[1].settings)) std::swap(shapes[0], shapes[1]);
}

}  // namespace conecl::ct
