#include "reconstruction/ct/iterative/shadows.hpp"

#include "host/base/integers.hpp"
#include "host/base/ranges.hpp"
#include "host/threads/heartbeat.hpp"
#include "reconstruction/ct/preprocess/checks/probe.hpp"
#include "reconstruction/ct/preprocess/line_integrals.hpp"

namespace conecl::ct {
namespace {

// A view in squares of `side` pixels, whose means have less noise.
struct Blocks {
  int side;
  int columns;
  int rows;
  std::vector<double> means;

  Blocks(std::span<const float> image, const Geometry& geometry)
      : side(std::clamp(geometry.columns / 64, 1, 8)),
        columns(divide_up(geometry.columns, side)),
        rows(divide_up(geometry.rows, side)),
        means(std::size_t{1} * columns * rows) {
    std::vector<int> counts(means.size());
    for (std::size_t row = 0; std::cmp_less(row, geometry.rows); ++row) {
      for (int column = 0; column < geometry.columns; ++column) {
        const std::size_t block = row / side * columns + column / side;
        means[block] += image[row * geometry.columns + column];
        ++counts[block];
      }
    }
    std::ranges::transform(means, counts, means.begin(), std::divides());
  }

  double at(int column, int row) const { return means[std::size_t{1} * row * columns + column]; }

  // Differences across both directions at once leave little of an object.
  double noise() const {
    std::vector<double> twists;
    for (int row = 1; row < rows; ++row) {
      for (int i = 1; i < columns; ++i)
        twists.push_back(
            std::abs(at(i, row) - at(i - 1, row) - at(i, row - 1) + at(i - 1, row - 1)));
    }
    return quantile(std::move(twists), 0.5) / 1.35;
  }
};

Shadow shadow_in(const Blocks& blocks, Shadow shadow) {
  const double peak = std::ranges::max(blocks.means);
  // An object that is all roughness must not pass for noise.
  const double level = std::clamp(5 * blocks.noise(), 0.02 * std::abs(peak), 0.2 * std::abs(peak));
  Range columns, rows;
  shadow.at_edges = {};
  for (int row = 0; row < blocks.rows; ++row) {
    double sum = 0;
    for (int column = 0; column < blocks.columns; ++column) {
      const double value = blocks.at(column, row);
      if (!(value > level)) continue;
      sum += value;
      columns = hull(columns, {column * blocks.side, blocks.side});
      rows = hull(rows, {row * blocks.side, blocks.side});
      if (column == 0) shadow.at_edges[0] = std::max(shadow.at_edges[0], value / peak);
      if (column == blocks.columns - 1)
        shadow.at_edges[1] = std::max(shadow.at_edges[1], value / peak);
    }
    shadow.row_means.insert(shadow.row_means.end(), blocks.side, sum / blocks.columns);
  }
  shadow.row_means.resize(shadow.pixels.rows);
  columns = overlap(columns, {0, shadow.pixels.columns});
  rows = overlap(rows, {0, shadow.pixels.rows});
  shadow.pixels = {columns.first, rows.first, columns.count, rows.count};
  return shadow;
}

}  // namespace

Shadows widest_shadows(const PreparedScan& scan) {
  const Geometry& geometry = scan.geometry;
  const std::size_t all = geometry.views.size();
  // A prime, so that the views of a helix do not all stand at a few angles.
  const std::size_t count = std::min<std::size_t>(all, 29);
  Shadows shadows;
  for (std::size_t i = 0; i < count; ++i)
    shadows.views.push_back(
        {static_cast<int>(i * all / count), {0, 0, geometry.columns, geometry.rows}});
  return shadows;
}

Shadows find_shadows(Runtime& runtime, const PreparedScan& scan) {
  const Geometry& geometry = scan.geometry;
  const ocl::DrainOnExit drain(runtime);
  slabs::StageClock clock;
  LineIntegrals line_integrals(runtime, *scan.source, scan.preparation, clock);
  Shadows shadows;
  std::vector<double> values;
  for (const Shadow& whole : widest_shadows(scan).views) {
    heartbeat();
    const auto look = [&](const cl::Buffer& image, Range /*views*/) {
      const Blocks blocks(
          runtime.download<float>(image, std::size_t{1} * geometry.columns * geometry.rows),
          geometry);
      values.insert(values.end(), blocks.means.begin(), blocks.means.end());
      if (Shadow shadow = shadow_in(blocks, whole); shadow.pixels.columns > 0)
        shadows.views.push_back(std::move(shadow));
    };
    line_integrals.stream({.rows = {0, geometry.rows}, .views = {whole.view, 1}}, look);
  }
  if (shadows.views.empty()) return widest_shadows(scan);

  shadows.object_level = 0.1 * std::ranges::max(values);
  std::erase_if(values, [&](double value) { return !(value > shadows.object_level); });
  shadows.transmission = 0;
  for (const double value : values) shadows.transmission += std::exp(-value) / values.size();
  return shadows;
}

}  // namespace conecl::ct
