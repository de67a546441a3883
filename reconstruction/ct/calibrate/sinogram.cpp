#include "reconstruction/ct/calibrate/sinogram.hpp"

#include <algorithm>
#include <limits>

#include "host/base/integers.hpp"
#include "host/threads/parallel.hpp"
#include "reconstruction/ct/geometry/angles.hpp"
#include "reconstruction/ct/preprocess/line_integrals.hpp"
#include "reconstruction/ct/preprocess/window_sums.hpp"

namespace conecl::ct {
namespace {

constexpr int most_columns = 1024;
constexpr int usual_bands = 32;
constexpr int least_rows_for_bands = 10;

SinogramAxis samples_of(const Windows& windows, int first_pixel, int detector_pixels,
                        double pitch) {
  return {.count = windows.count,
          .first = (first_pixel + windows.middle() - (detector_pixels - 1) / 2.0) * pitch,
          .step = windows.step * pitch,
          .blur = windows.variance() * pitch * pitch};
}

// The views that make up one angle, and their weights; none if the scan does not cover it.
using Taps = std::vector<std::pair<int, float>>;

// The mean over a step lets every view count when they are uneven.
Taps taps_at(const ViewChoice& choice, double angle, double step) {
  Taps taps;
  for (const double part : {-0.25, 0.25}) {
    const auto blend = choice.blend_at(angle + part * step);
    if (!blend) return {};
    taps.emplace_back(blend->before, (1 - blend->share_after) / 2);
    taps.emplace_back(blend->after, blend->share_after / 2);
  }
  return taps;
}

void resample(const std::vector<float>& reduced, const ViewChoice& choice, Sinogram& sinogram) {
  const int angles = sinogram.angles();
  std::vector<Taps> taps_by_angle;
  for (const double side : {0.0, pi}) {
    for (int i = 0; i < angles; ++i) {
      const double angle = choice.first_direction + (i - sinogram.margin) * sinogram.angle_step;
      taps_by_angle.push_back(taps_at(choice, side + angle, sinogram.angle_step));
    }
  }
  const std::size_t columns = sinogram.columns.count;
  const std::size_t view_size = columns * sinogram.bands.count;
  sinogram.values.resize(view_size * taps_by_angle.size());
  parallel_for(sinogram.bands.count, [&](std::size_t band) {
    for (std::size_t column = 0; column < columns; ++column) {
      float* next = sinogram.arc(column, band, 0);
      for (const Taps& taps : taps_by_angle) {
        float sum = taps.empty() ? std::numeric_limits<float>::quiet_NaN() : 0;
        for (const auto& [view, weight] : taps) {
          sum += weight * reduced[view * view_size + band * columns + column];
        }
        *next++ = sum;
      }
    }
  });
}

// The values are `blocks` runs along the side that is halved.
Sinogram halved(const Sinogram& fine, SinogramAxis Sinogram::*side, std::size_t blocks) {
  const SinogramAxis& from = fine.*side;
  const int count = from.count / 2 - 1;
  Sinogram coarse = fine.without_values();
  const double blur = from.blur + 0.75 * from.step * from.step;
  coarse.*side = {count, from.position(1.5), 2 * from.step, blur};
  const std::size_t size = fine.values.size() / blocks / from.count;
  coarse.values.resize(blocks * count * size);
  parallel_for(blocks * count, [&](std::size_t run) {
    const float* in = &fine.values[(run / count * from.count + run % count * 2) * size];
    float* out = &coarse.values[run * size];
    for (std::size_t i = 0; i < size; ++i) {
      out[i] = (in[i] + 3 * (in[i + size] + in[i + 2 * size]) + in[i + 3 * size]) / 8;
    }
  });
  return coarse;
}

}  // namespace

double Sinogram::first_angle(double across) const {
  const double shift = mirror.fan_angle(across) / angle_step;
  return margin + std::clamp<double>(shift, 1 - margin, margin - 1);
}

double widest_shared_fan(const Circle& circle, int columns) {
  return Mirror(circle).fan_angle(columns * circle.pixel[0] / 2);
}

Sinogram read_sinogram(Runtime& runtime, const ProjectionSource& chosen, const ViewChoice& choice,
                       const Preparation& preparation, const Circle& circle,
                       const Observer& observer) {
  const StackShape raw = chosen.shape();
  const PixelRegion& region = preparation.region;
  const Windows across = Windows::smooth(region.columns, divide_up(region.columns, most_columns));
  const Windows down = region.rows < least_rows_for_bands
                           ? Windows::boxes(region.rows, 1)
                           : Windows::smooth(region.rows, std::max(region.rows / usual_bands, 1));
  const int group = std::clamp((1 << 24) / raw.columns / region.rows, 1, 16);

  const ocl::DrainOnExit drain(runtime);
  WindowSums sums(runtime, {raw.views, region.columns, region.rows}, group, across, down);
  slabs::StageClock clock;
  LineIntegrals(runtime, chosen, preparation, clock)
      .stream({{0, region.rows}, group}, [&](const cl::Buffer& images, Range views) {
        sums.add(images, views);
        observer.progress(static_cast<double>(views.first) / raw.views);
      });

  Sinogram sinogram{
      .columns = samples_of(across, region.first_column, raw.columns, circle.pixel[0]),
      .bands = samples_of(down, region.first_row, raw.rows, circle.pixel[1]),
      .mirror = Mirror(circle)};
  sinogram.directions = std::max<int>(std::lround(choice.direction_span / choice.step), 1);
  sinogram.angle_step = choice.direction_span / sinogram.directions;
  sinogram.margin = 2 + widest_shared_fan(circle, region.columns) / sinogram.angle_step;
  resample(sums.download(), choice, sinogram);
  return sinogram;
}

Sinogram with_half_the_columns(const Sinogram& fine) { return halved(fine, &Sinogram::columns, 1); }

Sinogram with_half_the_bands(const Sinogram& fine) {
  return halved(fine, &Sinogram::bands, fine.columns.count);
}

}  // namespace conecl::ct
