#include "reconstruction/ct/calibrate/motion.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "host/base/integers.hpp"
#include "host/threads/parallel.hpp"
#include "reconstruction/ct/geometry/angles.hpp"
#include "reconstruction/ct/preprocess/checks/probe.hpp"

namespace conecl::ct {
namespace {

constexpr int most_bands = 24;
constexpr int least_views = 20;
constexpr int least_cells = 16;

using Thumbnail = std::vector<float>;

// Each cell's line integral, but for a constant of its own.
Thumbnail thumbnail_of(const ProjectionSource& source, int view, const Normalisation& fields,
                       const PixelRegion& region, const Motion& cells) {
  const StackShape shape = source.shape();
  Pixels pixels(shape.type, std::size_t{1} * region.rows * shape.columns);
  source.read(view, {region.first_row, region.rows}, pixels.bytes());
  const int width = region.columns / cells.columns, height = region.rows / cells.bands;
  const int stride = divide_up(height, 16);
  const bool has_dark = fields.dark.size() == shape.view_pixels();
  Thumbnail sums(std::size_t{1} * cells.bands * cells.columns);
  visit_pixel_type(shape.type, [&](auto zero) {
    const auto* values = pixels.as<decltype(zero)>().data();
    for (std::size_t row = 0; std::cmp_less(row, cells.bands * height); row += stride) {
      std::size_t pixel = row * shape.columns + region.first_column;
      const std::size_t above = std::size_t{1} * region.first_row * shape.columns;
      for (int column = 0; column < cells.columns; ++column) {
        float sum = 0;
        for (int i = 0; i < width; ++i, ++pixel) {
          const auto value = static_cast<float>(values[pixel]);
          if (std::isfinite(value)) sum += value - (has_dark ? fields.dark[above + pixel] : 0);
        }
        sums[row / height * cells.columns + column] += sum;
      }
    }
  });
  if (!has_intensities(fields, shape.type)) return sums;
  // The floor keeps the noise of starved rays small.
  const float floor = std::max(0.01F * std::ranges::max(sums), 1e-30F);
  for (float& sum : sums) sum = -std::log(std::max(sum, 0.0F) + floor);
  return sums;
}

// By 1 2 1, with the ends repeated.
void smooth(float* values, int count, std::size_t stride) {
  float before = values[0];
  for (int i = 0; i < count; ++i) {
    const float here = values[i * stride];
    values[i * stride] = (before + 2 * here + values[std::min(i + 1, count - 1) * stride]) / 4;
    before = here;
  }
}

void smooth(Motion& motion, bool along_steps, bool along_columns) {
  for (int band = 0; band < motion.bands; ++band) {
    for (int column = 0; along_steps && column < motion.columns; ++column)
      smooth(motion.at(band, column), motion.steps, 1);
    for (int step = 0; along_columns && step < motion.steps; ++step)
      smooth(motion.at(band, 0) + step, motion.columns, motion.steps);
  }
}

// At even steps from the first angle to the last.
std::vector<Thumbnail> evenly(const std::vector<Thumbnail>& views,
                              const std::vector<double>& angles, double step) {
  std::vector<Thumbnail> even = views;
  for (std::size_t i = 0; i < even.size(); ++i) {
    const double angle = angles.front() + step * i;
    const std::size_t after =
        std::upper_bound(angles.begin() + 1, angles.end() - 1, angle) - angles.begin();
    const double gap = angles[after] - angles[after - 1];
    const auto share = static_cast<float>(gap > 0 ? (angle - angles[after - 1]) / gap : 0);
    std::ranges::transform(views[after - 1], views[after], even[i].begin(),
                           [&](float from, float to) { return from + share * (to - from); });
  }
  return even;
}

}  // namespace

double Motion::energy(Range some_bands) const {
  const float* first = values.data() + start(some_bands.first, 0);
  return std::inner_product(first, first + start(some_bands.count, 0), first, 0.0);
}

bool has_intensities(const Normalisation& fields, PixelType type) {
  if (fields.kind != ProjectionKind::automatic) return fields.kind == ProjectionKind::intensity;
  return fields.air || !fields.flat.empty() || !fields.dark.empty() || type != PixelType::float32;
}

Motion read_motion(const ProjectionSource& source, const Circle& circle,
                   const Normalisation& normalisation, const PixelRegion& region, Detail detail) {
  std::vector<int> order(circle.angles.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int view) { return circle.angles[view]; });
  const int all = static_cast<int>(order.size());
  const int stride = divide_up(all, detail.views), count = divide_up(all, stride);
  std::vector<double> angles(count);
  for (int i = 0; i < count; ++i) angles[i] = circle.angles[order[std::size_t{1} * i * stride]];
  if (count < least_views || region.columns < least_cells || angles.back() == angles.front())
    return {};

  const int width = divide_up(region.columns, detail.columns);
  const int height = divide_up(region.rows, most_bands);
  // Over a few degrees an object moves enough to stand out from the noise.
  const int apart = divide_up(count, 90);
  Motion motion{.columns = region.columns / width,
                .bands = region.rows / height,
                .steps = count - apart,
                .step_deg = (angles.back() - angles.front()) / (count - 1),
                .column_width = width * circle.pixel[0],
                .arc_deg = (circle.angles[order.back()] - angles.front()) * all / (all - 1),
                .mirror = Mirror(circle)};
  const double level_row = source.shape().rows / 2.0 + circle.row_offset_px;
  for (int band = 0; band < motion.bands; ++band) {
    const double below = (region.first_row + (band + 0.5) * height - level_row) * circle.pixel[1];
    motion.cone_deg.push_back(degrees(motion.mirror.fan_angle(below)));
  }
  const PixelRegion cells{region.first_column, region.first_row, motion.columns * width,
                          motion.bands * height};
  std::vector<Thumbnail> views(count);
  parallel_for(count, [&](std::size_t i) {
    views[i] = thumbnail_of(source, order[i * stride], normalisation, cells, motion);
  });
  views = evenly(views, angles, motion.step_deg);

  motion.values.resize(views[0].size() * motion.steps);
  parallel_for(motion.steps, [&](std::size_t step) {
    std::vector<double> changes(views[0].size());
    std::ranges::transform(views[step + apart], views[step], changes.begin(), std::minus());
    const double drift = quantile(changes, 0.5);
    for (std::size_t cell = 0; cell < changes.size(); ++cell)
      motion.values[cell * motion.steps + step] = static_cast<float>(changes[cell] - drift);
  });
  smooth(motion, true, true);
  return motion;
}

Motion coarsened(Motion motion, Detail detail) {
  while (motion.steps > detail.views || motion.columns > detail.columns) {
    const int steps = motion.steps > detail.views ? 2 : 1;
    const int columns = motion.columns > detail.columns ? 2 : 1;
    smooth(motion, steps == 2, columns == 2);
    const Motion fine = motion;
    motion.steps = divide_up(fine.steps, steps);
    motion.columns = divide_up(fine.columns, columns);
    motion.step_deg *= steps;
    motion.column_width *= columns;
    motion.values.clear();
    for (int band = 0; band < fine.bands; ++band) {
      for (int column = 0; column < fine.columns; column += columns) {
        for (int step = 0; step < fine.steps; step += steps)
          motion.values.push_back(fine.at(band, column)[step]);
      }
    }
  }
  return motion;
}

double share_across_rows(const Motion& motion) {
  double squares = 0;
  std::vector<double> sums(motion.bands);
  for (int step = 0; step < motion.steps; ++step) {
    std::ranges::fill(sums, 0);
    for (int band = 0; band < motion.bands; ++band) {
      for (int column = 0; column < motion.columns; ++column)
        sums[band] += motion.at(band, column)[step];
    }
    const double mean = std::reduce(sums.begin(), sums.end()) / motion.bands;
    for (const double sum : sums) squares += (sum - mean) * (sum - mean);
  }
  const double all = motion.energy({0, motion.bands}) * motion.columns;
  return all > 0 ? squares / all : 0;
}

bool moves_across_rows(const Motion& motion) {
  // Smoothed noise has a share of about 3 over the columns.
  return motion.steps > 0 && share_across_rows(motion) > std::max(0.05, 5.0 / motion.columns);
}

}  // namespace conecl::ct
