#include "reconstruction/ct/preprocess/window_sums.hpp"

#include "reconstruction/ct/geometry/angles.hpp"
#include "reconstruction/ct/preprocess/preprocess_answers.hpp"

namespace conecl::ct {
namespace {

// The struct of the same name in window_sums.cl.
struct Sums {
  cl_int columns, rows, input_columns, input_rows, column_step, row_step, taps, tap_stride;
};

}  // namespace

Windows Windows::boxes(int pixels, int count) {
  const int width = pixels / count;
  return {std::vector<float>(width, 1.0F / width), width, count};
}

Windows Windows::smooth(int pixels, int step) {
  const int taps = 4 * step - 1;
  Windows windows{.step = step, .count = (pixels - taps) / step + 1};
  for (int tap = 1; tap <= taps; ++tap) {
    windows.weights.push_back((1 - std::cos(pi * tap / (2 * step))) / (4 * step));
  }
  return windows;
}

double Windows::variance() const {
  double sum = 0;
  for (std::size_t i = 0; i < weights.size(); ++i) sum += weights[i] * std::pow(i - middle(), 2);
  return sum;
}

WindowSums::WindowSums(Runtime& runtime, const StackShape& shape, int group, Windows across,
                       Windows down)
    : runtime_(runtime),
      shape_(shape),
      across_(std::move(across)),
      down_(std::move(down)),
      kernel_(runtime.kernel("ct/preprocess/window_sums.cl", "window_sums")),
      across_weights_(runtime.upload(across_.weights)),
      down_weights_(runtime.upload(down_.weights)),
      summed_down_(runtime.buffer(sizeof(float) * group * down_.count * shape.columns)),
      means_(runtime.buffer(sizeof(float) * mean_count())) {
  ocl::require(runtime, window_sums_answer(runtime));
}

void WindowSums::add(const cl::Buffer& images, Range views) {
  const Sums down{.columns = shape_.columns,
                  .rows = down_.count,
                  .input_columns = shape_.columns,
                  .input_rows = shape_.rows,
                  .column_step = 1,
                  .row_step = down_.step,
                  .taps = static_cast<cl_int>(down_.weights.size()),
                  .tap_stride = shape_.columns};
  const Sums across{.columns = across_.count,
                    .rows = down_.count,
                    .input_columns = shape_.columns,
                    .input_rows = down_.count,
                    .column_step = across_.step,
                    .row_step = 1,
                    .taps = static_cast<cl_int>(across_.weights.size()),
                    .tap_stride = 1};
  kernel_(runtime_.over(down.columns, down.rows, views.count), images, down, down_weights_,
          summed_down_, 0);
  kernel_(runtime_.over(across.columns, across.rows, views.count), summed_down_, across,
          across_weights_, means_, views.first);
}

std::vector<float> WindowSums::download() const {
  return runtime_.download<float>(means_, mean_count());
}

std::size_t WindowSums::mean_count() const {
  return static_cast<std::size_t>(shape_.views) * down_.count * across_.count;
}

}  // namespace conecl::ct
