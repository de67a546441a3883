#include "reconstruction/ct/preprocess/probe.hpp"

#include <algorithm>
#include <cmath>

#include "host/base/fail.hpp"
#include "host/threads/parallel.hpp"

namespace conecl::ct {
namespace {

constexpr int probed_views = 8;
constexpr int samples_per_side = 64;

double pixel_at(const Pixels& view, std::size_t index) {
  return visit_pixel_type(view.type(),
                          [&](auto zero) -> double { return view.as<decltype(zero)>()[index]; });
}

double quantile(std::vector<double> values, double share) {
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  if (values.empty()) return 0;
  const auto at = values.begin() + static_cast<std::ptrdiff_t>(share * (values.size() - 1));
  std::nth_element(values.begin(), at, values.end());
  return *at;
}

// `value(view, index)` on a sparse lattice over a region of every view.
template <typename Value>
std::vector<double> sample(const std::vector<Pixels>& views, int columns, const PixelRegion& region,
                           const Value& value) {
  std::vector<double> samples;
  for (const Pixels& view : views) {
    for (int row = 0; row < region.rows; row += 1 + region.rows / samples_per_side) {
      for (int column = 0; column < region.columns;
           column += 1 + region.columns / samples_per_side) {
        samples.push_back(value(view, static_cast<std::size_t>(region.first_row + row) * columns +
                                          region.first_column + column));
      }
    }
  }
  return samples;
}

void require_detector_size(std::string_view key, const std::vector<float>& image,
                           const StackShape& shape) {
  if (!image.empty() && image.size() != shape.view_pixels()) {
    fail("{} has {} pixels, but a projection has {} x {}", key, image.size(), shape.columns,
         shape.rows);
  }
}

}  // namespace

Probe::Probe(const ProjectionSource& source)
    : shape_(source.shape()), views_(std::min(probed_views, shape_.views)) {
  parallel_for(views_.size(), [&](std::size_t i) {
    views_[i] = Pixels(shape_.type, shape_.view_pixels());
    source.read(static_cast<int>(i * shape_.views / views_.size()), {0, shape_.rows},
                views_[i].bytes());
  });
}

// The middle of the brightest cluster of pixels. The maximum would be air plus its noise.
double Probe::estimate_air() const {
  std::vector<double> samples =
      sample(views_, shape_.columns, {0, 0, shape_.columns, shape_.rows}, pixel_at);
  const double bright = quantile(samples, 0.98);
  std::erase_if(samples, [&](double value) { return value < 0.9 * bright; });
  return quantile(samples, 0.5);
}

bool Probe::has_bright_edges() const {
  const auto level = [&](int first_column, int columns, double share) {
    return quantile(
        sample(views_, shape_.columns, {first_column, 0, columns, shape_.rows}, pixel_at), share);
  };
  const double high = level(0, shape_.columns, 0.98);
  return std::min(level(0, 1, 0.5), level(shape_.columns - 1, 1, 0.5)) > 0.9 * high &&
         level(0, shape_.columns, 0.02) < 0.8 * high;
}

Normalisation Probe::complete(Normalisation normalisation, const Observer& observer) const {
  auto& [kind, air, flat, dark, flat_after] = normalisation;
  require_detector_size("flat", flat, shape_);
  require_detector_size("dark", dark, shape_);
  if (air && !flat.empty())
    fail("air and flat are both given; air stands in for flat, so drop one");
  if (air && !(*air > 0 && std::isfinite(*air))) fail("air is {}, but must be above 0", *air);
  const bool has_fields = air || !flat.empty() || !dark.empty();
  if (kind == ProjectionKind::line_integral && has_fields) {
    fail("kind is line-integral, but air, flat and dark apply only to intensities; drop one side");
  }
  const bool is_float = shape_.type == PixelType::float32;
  if (kind == ProjectionKind::automatic) {
    kind = has_fields || !is_float ? ProjectionKind::intensity : ProjectionKind::line_integral;
    if (!has_fields) {
      observer.note(fmt::format("assumed kind = {}, as the pixels are {}", to_string(kind),
                                to_string(shape_.type)));
    }
    if (kind == ProjectionKind::line_integral && has_bright_edges()) {
      observer.warn(
          "these projections are brightest at the edges, as intensities are; if they are, set kind "
          "= intensity");
    }
  }
  if (kind == ProjectionKind::line_integral || !flat.empty()) return normalisation;

  const double estimate = estimate_air();
  if (!air) {
    if (!(estimate > 0)) fail("the projections are black, so no air level can be found in them");
    air = estimate;
    observer.note(fmt::format("assumed air = {:.6g}, from the brightest pixels", estimate));
  } else if (estimate > 1.5 * *air) {
    observer.warn(
        fmt::format("air is {:.6g}, but the brightest parts of the projections are near "
                    "{:.6g}, so they will come out negative",
                    *air, estimate));
  }
  return normalisation;
}

std::array<bool, 2> Probe::truncated_edges(const Normalisation& complete,
                                           const PixelRegion& region) const {
  const auto line_integral = [&](const Pixels& view, std::size_t i) {
    if (complete.kind == ProjectionKind::line_integral) return pixel_at(view, i);
    const double dark = complete.dark.empty() ? 0 : complete.dark[i];
    const double flat = complete.flat.empty() ? complete.air.value_or(1) : complete.flat[i];
    return std::log((flat - dark) / (pixel_at(view, i) - dark));
  };
  const double deepest = quantile(sample(views_, shape_.columns, region, line_integral), 0.995);
  // A flat part may cross the edge in a few rows of a few views, so every row counts.
  const auto truncated = [&](int column) {
    std::vector<double> values;
    for (const Pixels& view : views_) {
      for (std::size_t row = region.first_row;
           row < std::size_t{1} * region.first_row + region.rows; ++row) {
        values.push_back(line_integral(view, row * shape_.columns + column));
      }
    }
    // Noise in air goes as far below zero as above.
    const double threshold = 2 * std::max(0.0, -quantile(values, 0.1)) + 0.1 * std::abs(deepest);
    const auto attenuates = [](double value, double least) {
      return std::isfinite(value) && value > least;
    };
    return std::search_n(values.begin(), values.end(), std::min(3, region.rows), threshold,
                         attenuates) != values.end();
  };
  return {truncated(region.first_column), truncated(region.first_column + region.columns - 1)};
}

}  // namespace conecl::ct
