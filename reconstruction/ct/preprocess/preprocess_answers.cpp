#include "reconstruction/ct/preprocess/preprocess_answers.hpp"

#include <fmt/core.h>

#include <numeric>

#include "host/base/integers.hpp"
#include "reconstruction/ct/preprocess/checks/probe.hpp"
#include "reconstruction/ct/preprocess/line_integrals.hpp"
#include "reconstruction/ct/preprocess/window_sums.hpp"

namespace conecl::ct {
namespace {

std::vector<float> noise_between(double low, double high, std::size_t count) {
  std::vector<float> values = ocl::jumbled_values(count);
  for (float& value : values) value = static_cast<float>(std::lerp(low, high, value));
  return values;
}

// Two noisy views, each with a dead pixel and an outlier.
class PreparationTrial {
 public:
  PreparationTrial(PixelType type, const Preparation& like, bool is_cropped)
      : steps_{.region = {is_cropped ? 1 : 0, 0, round_up(37, like.bin), round_up(5, like.bin)},
               .bin = like.bin},
        shape_{2, steps_.region.first_column + steps_.region.columns, steps_.region.rows, type},
        pixels_(static_cast<int>(shape_.view_pixels())),
        dead_(2 * shape_.columns + 9),
        raw_(type, std::size_t{2} * pixels_) {
    const double gain = bytes_per_pixel(type) == 1 ? 1 : 251;
    std::vector<float> values = noise_between(100 * gain, 120 * gain, raw_.size());
    values[shape_.columns + 20] = values[pixels_ + 3 * shape_.columns + 30] = 20 * gain;
    visit_pixel_type(type, [&]<typename T>(T /*zero*/) {
      std::ranges::transform(values, raw_.as<T>().begin(),
                             [](float x) { return static_cast<T>(x); });
    });
    const int fields = like.fields();
    Normalisation& given = steps_.normalisation;
    given.kind = fields > 1 ? ProjectionKind::intensity : ProjectionKind::line_integral;
    if (fields > 0) {
      steps_.faults.dead.resize(pixels_);
      steps_.faults.dead[dead_] = 1;
    }
    if (fields > 1) given.dark = noise_between(2 * gain, 6 * gain, pixels_);
    if (fields > 1) given.flat = noise_between(280 * gain, 300 * gain, pixels_);
    if (fields > 2) given.flat_after = noise_between(340 * gain, 320 * gain, pixels_);
    const double usual = fields > 1 ? 1 : 110 * gain;
    if (like.outlier_threshold > 0) steps_.outlier_threshold = 0.5 * usual;
    if (!like.view_offsets.empty()) steps_.view_offsets = noise_between(0, 0.3 * usual, 2);
    if (!like.pixel_offsets.empty()) steps_.pixel_offsets = noise_between(0.2 * usual, 0, pixels_);
    for (int term = 0; term < std::ssize(like.beam_hardening); ++term)
      steps_.beam_hardening.push_back(0.9 / std::pow(3 * usual, term));
  }

  double error(Runtime& runtime) const {
    const MemorySource source(raw_.bytes(), shape_);
    const int columns = steps_.region.columns / steps_.bin;
    const int rows = steps_.region.rows / steps_.bin;
    std::vector<double> expected(std::size_t{2} * columns * rows);
    for (int view = 0; view < 2; ++view) {
      const std::vector<double> image = normalised(view, progress_of(source, view));
      for (int i = 0; i < pixels_; ++i) {
        const int column = i % shape_.columns - steps_.region.first_column;
        if (column < 0) continue;
        const int row = view * rows + i / shape_.columns / steps_.bin;
        expected[row * columns + column / steps_.bin] +=
            corrected(image, view, i) / (steps_.bin * steps_.bin);
      }
    }
    std::vector<float> found;
    slabs::StageClock clock;
    LineIntegrals stream(runtime, source, steps_, clock);
    stream.stream({{0, rows}, 2}, [&](const cl::Buffer& images, Range /*views*/) {
      found = runtime.download<float>(images, expected.size());
    });
    if (stream.repairs().total() != (steps_.fields() > 0 ? 2U : 0U)) return ocl::all_wrong;
    return ocl::worst_error(found, expected);
  }

 private:
  std::array<double, 9> around(const std::vector<double>& image, int pixel) const {
    std::array<double, 9> square{};
    for (int i = 0; i < 9; ++i) {
      const int column = std::clamp(pixel % shape_.columns + i % 3 - 1, 0, shape_.columns - 1);
      const int row = std::clamp(pixel / shape_.columns + i / 3 - 1, 0, shape_.rows - 1);
      square[i] = image[row * shape_.columns + column];
    }
    return square;
  }

  std::vector<double> normalised(int view, double progress) const {
    const Normalisation& given = steps_.normalisation;
    const std::vector<float> all = raw_.to_float();
    const auto first = all.begin() + std::ptrdiff_t{view} * pixels_;
    std::vector<double> image(first, first + pixels_);
    for (int i = 0; i < std::ssize(given.flat); ++i) {
      const double after = given.flat_after.empty() ? given.flat[i] : given.flat_after[i];
      const double flat = std::lerp(given.flat[i], after, progress);
      image[i] = std::log((flat - given.dark[i]) / (image[i] - given.dark[i]));
    }
    if (steps_.fields() > 0) {
      const std::array<double, 9> square = around(image, dead_);
      image[dead_] = (std::accumulate(square.begin(), square.end(), 0.0) - image[dead_]) / 8;
    }
    return image;
  }

  double corrected(const std::vector<double>& image, int view, int pixel) const {
    double value = image[pixel];
    if (steps_.outlier_threshold > 0) {
      std::array<double, 9> square = around(image, pixel);
      std::ranges::sort(square);
      if (std::abs(value - square[4]) > steps_.outlier_threshold) value = square[4];
    }
    if (!steps_.view_offsets.empty()) value -= steps_.view_offsets[view];
    if (!steps_.pixel_offsets.empty()) value -= steps_.pixel_offsets[pixel];
    double sum = steps_.beam_hardening.empty() ? value : 0;
    for (int term = 0; term < std::ssize(steps_.beam_hardening); ++term)
      sum += steps_.beam_hardening[term] * std::pow(value, term + 1);
    return sum;
  }

  Preparation steps_;
  StackShape shape_;
  int pixels_;
  int dead_;
  Pixels raw_;
};

}  // namespace

ocl::KnownAnswer line_integrals_answer(Runtime& runtime, const StackShape& raw,
                                       const Preparation& like) {
  const bool is_cropped = like.region.columns < raw.columns;
  return {.what = "the making of line integrals",
          .variant = fmt::format("{} {} {} {} {} {} {} {}", to_string(raw.type), like.fields(),
                                 like.outlier_threshold > 0, like.view_offsets.empty(),
                                 like.pixel_offsets.empty(), like.beam_hardening.size(), like.bin,
                                 is_cropped),
          .limit = 1e-3,
          .error = [=, &runtime, &like] {
            return PreparationTrial(raw.type, like, is_cropped).error(runtime);
          }};
}

ocl::KnownAnswer window_sums_answer(Runtime& runtime) {
  const auto error = [&runtime] {
    constexpr StackShape shape{2, 15, 4};
    const std::vector<float> images = ocl::jumbled_values(2 * shape.view_pixels());
    std::vector<double> expected(12);
    for (std::size_t i = 0; i < images.size(); ++i)
      expected[i / 30 * 3 + i % 15 / 5] += images[i] / 10;
    WindowSums sums(runtime, shape, 2, Windows::boxes(15, 3), Windows::boxes(4, 2));
    sums.add(runtime.upload(images), {0, 2});
    return ocl::worst_error(sums.download(), expected);
  };
  return {.what = "the averaging of pixels", .limit = 1e-4, .error = error};
}

ocl::KnownAnswer mean_projection_answer(Runtime& runtime, ocl::Launcher& add_views) {
  const auto error = [&] {
    constexpr int pixels = 37;
    const std::vector<float> images = ocl::jumbled_values(std::size_t{2} * pixels);
    const std::vector<float> weights{0, 0.3F, 0.7F};
    std::vector<float> expected(pixels, 1);
    const cl::Buffer total = runtime.upload(expected);
    for (int i = 0; i < 2 * pixels; ++i)
      expected[i % pixels] += weights[1 + i / pixels] * images[i];
    add_views(runtime.over(pixels), runtime.upload(images), pixels, 2, runtime.upload(weights), 1,
              total);
    return ocl::worst_error(runtime.download<float>(total, pixels), expected);
  };
  return {.what = "the averaging of views", .limit = 1e-4, .error = error};
}

}  // namespace conecl::ct
