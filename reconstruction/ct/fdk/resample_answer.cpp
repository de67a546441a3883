#include "reconstruction/ct/fdk/resample_answer.hpp"

#include "reconstruction/ct/fdk/resampler.hpp"

namespace conecl::ct {
namespace {

double keys_cubic(double distance) {
  const double x = std::abs(distance);
  if (x < 1) return (1.5 * x - 2.5) * x * x + 1;
  return x < 2 ? ((2.5 - 0.5 * x) * x - 4) * x + 2 : 0;
}

// One view, rolled and slanted, onto a panel that overhangs it.
double resampling_error(Runtime& runtime, UprightPanels panels) {
  const int columns = panels.measured_columns = 19;
  const int rows = panels.measured_rows = 7;
  const int wide = panels.geometry.columns = 23;
  const int tall = panels.geometry.rows = 9;
  const PanelMap map{{0.95F, 0.1F, 0.3F}, {-0.1F, 0.9F, -0.2F}, {0.004F, -0.003F, 1}};
  panels.maps = {map};
  const std::vector<float> image = ocl::jumbled_values(std::size_t{1} * columns * rows);

  std::vector<double> expected;
  for (int v = 0; v < tall; ++v) {
    for (int u = 0; u < wide; ++u) {
      const auto at = [&](const std::array<float, 3>& line) {
        return line[0] * (u - (wide - 1) / 2.0) + line[1] * (v - (tall - 1) / 2.0) + line[2];
      };
      const auto place = [&](const std::array<float, 3>& line, int pixels) {
        return std::clamp(at(line) / at(map.w) + (pixels - 1) / 2.0, 0.0, pixels - 1.0);
      };
      const double column = place(map.column, columns);
      const double row = place(map.row, rows);
      double& sum = expected.emplace_back();
      for (int j = static_cast<int>(row) - 1; j < row + 2; ++j) {
        for (int i = static_cast<int>(column) - 1; i < column + 2; ++i) {
          sum += keys_cubic(i - column) * keys_cubic(j - row) *
                 image[std::clamp(j, 0, rows - 1) * columns + std::clamp(i, 0, columns - 1)];
        }
      }
    }
  }
  slabs::StageClock clock;
  Resampler resampler(runtime, panels, tall, clock);
  const cl::Buffer upright = resampler(runtime.upload(image), {0, 1}, {0, rows}, {0, tall});
  return ocl::worst_error(runtime.download<float>(upright, expected.size()), expected);
}

}  // namespace

ocl::KnownAnswer resample_answer(Runtime& runtime, const UprightPanels& like) {
  return {.what = "the resampling of views", .limit = 1e-3, .error = [&] {
            return resampling_error(runtime, like);
          }};
}

}  // namespace conecl::ct
