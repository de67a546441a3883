#include "engine/diagnostics/reference/filter_cases.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

namespace conecl::reference {
namespace {

// The step that cases name as own:file=slope.cl.
constexpr std::string_view slope_source = R"(
float own_step(Window window, __constant float* values) {
  return values[0] * (at(window, 1, 0, 0) - at(window, -7, 0, 0)) + values[1] * at(window, 0, 0, 0);
})";

template <typename... Parameters>
auto applying(Field (*filter)(const Field&, Parameters...), std::decay_t<Parameters>... values) {
  return [=](const Field& field) { return filter(field, values...); };
}

}  // namespace

Pixels Noise::pixels() const {
  Pixels made(type, std::size_t{1} * size[0] * size[1] * size[2] * channels);
  std::mt19937 random(made.size());
  visit_pixel_type(type, [&]<typename T>(T) {
    for (T& value : made.as<T>()) {
      value = std::is_integral_v<T> ? static_cast<T>(random()) : static_cast<T>(random() * 0x1p-32);
    }
  });
  return made;
}

Field as_field(const Pixels& pixels, const std::array<int, 3>& size, int channels) {
  const std::vector<float> values = pixels.to_float();
  return {size, channels, {values.begin(), values.end()}};
}

double error_share(const Pixels& found, const Field& expected) {
  constexpr double endless = std::numeric_limits<double>::infinity();
  if (found.size() != expected.values.size()) return endless;
  return visit_pixel_type(found.type(), [&]<typename T>(T) {
    using Limits = std::numeric_limits<T>;
    double worst = 0;
    auto wanted = expected.values.begin();
    for (const double value : found.as<T>()) {
      const double exact = *wanted++;
      if (value == exact) continue;
      const double share =
          Limits::is_integer
              ? std::abs(value - std::clamp<double>(exact, Limits::min(), Limits::max())) /
                    (0.5 + 2e-6 * Limits::max())
              : std::abs(value - exact) / (1e-5 * std::max(1.0, std::abs(exact)));
      worst = std::isnan(share) ? endless : std::max(worst, share);
    }
    return worst;
  });
}

double error_share(const Device& device, const FilterCase& test) {
  const auto& [size, channels, type] = test.input;
  const FilterChain chain(test.step, [](const std::string&) { return std::string(slope_source); });
  const Pixels pixels = test.input.pixels();
  const Field expected = test.expected(as_field(pixels, size, channels));
  if (size[2] > 1) {
    return error_share(
        filter(device, VolumeView{{size}, type, pixels.bytes()}, chain).volume.voxels, expected);
  }
  const ImageView view{pixels.bytes().data(), {size[0], size[1], channels, type}};
  return error_share(filter(device, view, chain).image.pixels, expected);
}

std::vector<FilterCase> case_for_each_kernel() {
  const Noise colour{{19, 7, 1}, 3}, picture{{37, 11, 1}};
  const Noise volume{{18, 5, 4}, 1, PixelType::float32};
  return {
      {"swap", colour, swap_red_and_blue},
      {"grey", colour, grey},
      {"hsv", colour, applying(to_hsv, 180, 255)},
      {"rgb", colour, applying(from_hsv, 180, 255)},
      {"range:low=20,0,60,high=230", colour, applying(in_range, {20, 0, 60}, {230, 230, 230}, 255)},
      {"convert:type=int16,scale=-200", picture, applying(correlate, {1, 1, 1}, {-200})},
      {"gaussian:sigma=0.5", colour, applying(gaussian, {0.5, 0.5, 0})},
      {"box", volume, applying(box, {3, 3, 3})},
      {"box:size=19,1", colour, applying(box, {19, 1, 1})},
      {"box:size=3,1,11", volume, applying(box, {3, 1, 11})},
      {"sharpen:amount=0.5", picture, applying(sharpen, 0.5)},
      {"sobel", volume, sobel},
      {"mask:size=3,2,values=1,0,-2,3,1,0.5", picture,
       applying(correlate, {3, 2, 1}, {1, 0, -2, 3, 1, 0.5})},
      {"median", colour, applying(median, {3, 3, 1})},
      {"median:size=5,3", {{19, 4, 1}, 1, PixelType::float32}, applying(median, {5, 3, 1})},
      {"median:size=3,5", colour, applying(median, {3, 5, 1})},
      {"kuwahara:size=3", colour, applying(kuwahara, {3, 3, 1})},
      {"bilateral:size=3,sigma_space=1,sigma_value=150", colour, applying(bilateral, 3, 1, 150)},
      {"tv:noise=0.1,iterations=3,spacing=1,1,2", volume,
       applying(total_variation, 0.06, {1, 1, 0.5}, 3)},
      {"nlm:noise=0.25,size=3", volume, applying(non_local_means, {3, 3, 3}, {3, 3, 3}, 0.25, 0.2)},
      {"own:file=slope.cl,size=3,1,values=0.25,0.5", picture,
       applying(correlate, {3, 1, 1}, {-0.25, 0.5, 0.25})},
  };
}

}  // namespace conecl::reference
