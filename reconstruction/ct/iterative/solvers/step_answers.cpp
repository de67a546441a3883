#include "reconstruction/ct/iterative/solvers/steps.hpp"

namespace conecl::ct {
namespace {

// Wider than a group, and taller than a band.
constexpr std::array<int, 3> trial_size{70, 9, 2};
constexpr int trial_values = trial_size[0] * trial_size[1] * trial_size[2];

// Vectors of noise on the device, with copies in double for a plain loop to change alike.
struct Trial {
  VectorSpace space;
  std::vector<Vector> found;
  std::vector<std::vector<double>> wanted;
  double sums_error = 0;

  Trial(Runtime& runtime, int count) : space(runtime) {
    const std::vector<float> noise = ocl::jumbled_values(std::size_t{1} * count * trial_values);
    for (auto first = noise.begin(); first != noise.end(); first += trial_values) {
      found.push_back(space.from(trial_size, {first, first + trial_values}));
      wanted.emplace_back(first, first + trial_values);
    }
  }

  /// `term(i)` does the work for one value, and returns what it adds to the kernel's sum.
  double each(const std::function<double(int)>& term) const {
    double sum = 0;
    for (int i = 0; i < trial_values; ++i) sum += term(i);
    return sum;
  }
  void expect(double sum, double expected) { sums_error += std::abs(sum / expected - 1); }

  double error() const {
    double total = sums_error;  // A sum keeps a NaN.
    for (std::size_t i = 0; i < found.size(); ++i)
      total += ocl::worst_error(space.values_of(found[i]), wanted[i]);
    return total;
  }
};

double least_squares_error(Runtime& runtime) {
  Trial t(runtime, 3);
  auto &a = t.wanted[0], &b = t.wanted[1], &c = t.wanted[2];
  const auto taper = [&](int i) {
    return c[i / (trial_size[0] * trial_size[1]) * trial_size[0] + i % trial_size[0]];
  };
  t.expect(combine(t.space, t.found[0], 2, t.found[1], -0.5, 1),
           t.each([&](int i) { return std::pow(a[i] = 2 * a[i] - 0.5 * b[i] + 1, 2); }));
  t.expect(search_line(t.space, t.found[0], t.found[1], t.found[2]), t.each([&](int i) {
    return taper(i) * a[i] * b[i];
  }) / t.each([&](int i) { return taper(i) * b[i] * b[i]; }));
  t.expect(step_residual(t.space, t.found[0], t.found[1], t.found[2], 0.25), t.each([&](int i) {
    a[i] -= 0.25 * b[i];
    return a[i] * (b[i] = taper(i) * a[i]);
  }));
  t.expect(weigh_residual(t.space, t.found[0], t.found[1], t.found[2]), t.each([&](int i) {
    const double left = a[i] - b[i];
    b[i] = c[i] * left;
    return left * left;
  }));
  add_ratio(t.space, t.found[0], t.found[1], t.found[2], 0.5);
  t.each([&](int i) { return a[i] += b[i] / std::max(c[i], 0.5); });
  keep_larger(t.space, t.found[2], t.found[1]);
  t.each([&](int i) { return c[i] = std::max(c[i], b[i]); });
  return t.error();
}

double variation_error(Runtime& runtime) {
  Trial t(runtime, 6);
  auto &a = t.wanted[0], &b = t.wanted[1], &c = t.wanted[2];
  const auto flux = std::span(t.wanted).subspan(3);
  Flux found_flux{t.found[3], t.found[4], t.found[5]};
  const std::array sides{1.0, 2.0, 0.5};
  const std::array strides{1, trial_size[0], trial_size[0] * trial_size[1]};
  const auto place = [&](int i, int axis) { return i / strides[axis] % trial_size[axis]; };

  t.expect(step_rays(t.space, t.found[0], t.found[1], t.found[2], t.found[3], 0.5),
           t.each([&](int i) {
             const double excess = b[i] - a[i], weight = flux[0][i];
             b[i] = (c[i] + 0.5 * excess) / (1 + 0.5 / weight) - c[i];
             c[i] += b[i];
             return weight * excess * excess;
           }));
  step_volume(t.space, t.found[0], t.found[1], t.found[2], found_flux, {1, 2, 0.5}, 0.25, 3);
  t.each([&](int i) {
    double slope = (b[i] += c[i]) + 3 * c[i];
    for (int axis = 0; axis < 3; ++axis) {
      const double behind = place(i, axis) > 0 ? flux[axis][i - strides[axis]] : 0;
      slope += (behind - flux[axis][i]) / sides[axis];
    }
    const double after = std::max(a[i] - 0.25 * slope, 0.0);
    c[i] = 2 * after - a[i];
    return a[i] = after;
  });
  t.expect(step_flux(t.space, t.found[2], found_flux, {1, 2, 0.5}, 0.25, 1), t.each([&](int i) {
    std::array<double, 3> slope{};
    for (int axis = 0; axis < 3; ++axis) {
      if (place(i, axis) + 1 < trial_size[axis])
        slope[axis] = (c[i + strides[axis]] - c[i]) / sides[axis];
      flux[axis][i] += 0.25 * slope[axis];
    }
    const double excess = std::max(std::hypot(flux[0][i], flux[1][i], flux[2][i]), 1.0);
    for (std::vector<double>& along : flux) along[i] /= excess;
    return std::hypot(slope[0], slope[1], slope[2]);
  }));
  return t.error();
}

}  // namespace

ocl::KnownAnswer least_squares_answer(Runtime& runtime) {
  return {.what = "the solvers' vector operations", .limit = 1e-3, .error = [&] {
            return least_squares_error(runtime);
          }};
}

ocl::KnownAnswer variation_answer(Runtime& runtime) {
  return {.what = "the steps of the total variation", .limit = 1e-3, .error = [&] {
            return variation_error(runtime);
          }};
}

}  // namespace conecl::ct
