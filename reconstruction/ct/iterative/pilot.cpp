#include "reconstruction/ct/iterative/pilot.hpp"

#include "host/base/fail.hpp"
#include "host/base/integers.hpp"
#include "host/base/vocabulary.hpp"
#include "reconstruction/ct/preprocess/checks/probe.hpp"

namespace conecl::ct {
namespace {

// Every eighth view is kept from the solver, and tells how well it predicts.
class HeldOut {
 public:
  explicit HeldOut(const Pilot& pilot) : pilot_(pilot) {
    const Domain& domain = pilot.rays.domain;
    const int count = static_cast<int>(domain.views.size());
    for (int view = 0; view < count; ++view)
      (view % 8 == std::min(count, 8) / 2 ? held_ : used_).push_back(view);
    if (count < 4) held_ = used_ = all_views(count);

    // Only rays through the object count, and not those at the slices' poorly seen ends.
    const auto [low, high] = heights_of(domain.wanted, pilot.orbit);
    const std::size_t columns = domain.geometry.columns;
    std::vector<float> weights(domain.view_pixels());
    for (std::size_t i = 0; i < held_.size(); ++i) {
      const std::span values = pilot.rays.view(held_[i]);
      pilot.weights.of_view(pilot.rays, held_[i], weights);
      for (int row = 0; row < domain.geometry.rows; ++row) {
        const double height =
            passing_of(domain.geometry, pilot.orbit, held_[i], (columns - 1) / 2.0, row).height;
        const double reach = (high - low) / 2 + 0.93 * pilot.density.pixel();
        if (std::abs(height - (low + high) / 2) > reach) continue;
        for (std::size_t at = row * columns; at < (row + 1) * columns; ++at)
          rays_.push_back({i * values.size() + at, values[at], weights[at]});
      }
    }
    std::vector<double> values;
    values.reserve(rays_.size());
    for (const Ray& ray : rays_) values.push_back(ray.value);
    if (const double level = 0.15 * bulk_of(std::move(values)); level > 0)
      std::erase_if(rays_, [&](const Ray& ray) { return ray.value < level; });
    if (rays_.empty()) {
      fail(
          "no held-out view crosses the slices of the trial, so it cannot find the settings; use "
          "cgls or sart with {}",
          vocabulary.option("iterations"));
    }
  }

  const std::vector<int>& used() const { return used_; }

  /// The weighted noise of those rays. A fourth difference along a row leaves little else.
  double noise() const {
    std::vector<double> sizes;
    for (std::size_t i = 2; i + 2 < rays_.size(); ++i) {
      if (rays_[i + 2].place != rays_[i - 2].place + 4) continue;
      const auto pair = [&](std::size_t apart) {
        return rays_[i - apart].value + rays_[i + apart].value;
      };
      sizes.push_back(std::sqrt(rays_[i].weight) * std::abs(3 * pair(0) - 4 * pair(1) + pair(2)));
    }
    return quantile(std::move(sizes), 0.3) / (0.3853 * std::sqrt(70));
  }

  /// The weighted RMS error of a volume's line integrals. With `only_fine`, that of the part which
  /// changes from pixel to pixel.
  double error_of(const Vector& volume, bool only_fine = false) const {
    const std::vector<float> predicted = pilot_.workspace.project(volume, held_);
    const auto miss = [&](const Ray& ray) { return predicted[ray.place] - ray.value; };
    std::vector<double> squares;
    for (std::size_t i = 0; i < rays_.size(); ++i) {
      const Ray& ray = rays_[i];
      if (!only_fine) {
        squares.push_back(ray.weight * std::pow(miss(ray), 2));
      } else if (i > 0 && rays_[i - 1].place + 1 == ray.place) {
        const Ray& before = rays_[i - 1];
        squares.push_back(std::pow(miss(ray) - miss(before), 2) /
                          (1 / ray.weight + 1 / before.weight));
      }
    }
    // A few faulty pixels must not decide.
    const double most = quantile(squares, 0.997);
    double sum = 0;
    for (const double square : squares) sum += std::min(square, most) / squares.size();
    return std::sqrt(sum);
  }

 private:
  struct Ray {
    std::size_t place;
    float value;
    float weight;
  };

  const Pilot& pilot_;
  std::vector<int> held_;
  std::vector<int> used_;
  std::vector<Ray> rays_;
};

// Without a penalty, later iterations fit the noise. It stops where they cease to predict better.
int best_iterations(const Pilot& pilot, const HeldOut& held_out, const SolverSettings& settings) {
  const Workspace::Run run =
      pilot.workspace.begin(settings, pilot.rays, held_out.used(), pilot.weights, pilot.density,
                            pilot.start(held_out.used()));
  // By then the finest detail that pixels and voxels can hold has converged. Later ones fit what
  // voxels cannot model, which held-out views share, and so take for a gain.
  const Domain& domain = pilot.rays.domain;
  const double across =
      std::max(2 * domain.object_radius / std::max(pilot.density.pixel(), domain.unit()), 40.0);
  const int most =
      static_cast<int>(settings.method == Method::cgls ? 1.6 * std::sqrt(across)
                                                       : 2.5 * across / settings.subsets + 1);
  Watchdog watchdog;
  int best = 1;
  double least = INFINITY;
  for (int number = 1; number <= std::min(most, best + best / 4 + 5); ++number) {
    watchdog.pass(run, settings.method, number);
    const double error = held_out.error_of(run.solver->volume());
    if (!(error < 0.998 * least)) continue;
    least = error;
    best = number;
  }
  return best;
}

// Runs until the volume has settled. Returns the fine part of the held-out error.
double settle(const Pilot& pilot, const HeldOut& held_out, SolverSettings& settings,
              const std::vector<float>& start) {
  const Workspace::Run run = pilot.workspace.begin(settings, pilot.rays, held_out.used(),
                                                   pilot.weights, pilot.density, start);
  const Vector& volume = run.solver->volume();
  const Domain& domain = pilot.rays.domain;
  // Its middle, over the whole width.
  const auto middle = [&] {
    std::vector<float> voxels;
    pilot.workspace.space().read(volume, {domain.first[2], domain.wanted.size[2]},
                                 [&](Range /*slices*/, std::span<const float> some) {
                                   voxels.insert(voxels.end(), some.begin(), some.end());
                                 });
    return voxels;
  };
  // A step is one subset's turn.
  const int passes = divide_up(16, settings.subsets);
  Watchdog watchdog;
  std::vector<float> before = middle();
  settings.iterations = 0;
  for (bool has_settled = false; !has_settled;) {
    for (int i = 0; i < passes; ++i) watchdog.pass(run, Method::tv, ++settings.iterations);
    const std::vector<float> now = middle();
    double change = 0, size = 0;
    for (std::size_t i = 0; i < now.size(); ++i) {
      change += std::pow(now[i] - before[i], 2);
      size += std::pow(now[i], 2);
    }
    before = now;
    const int steps = settings.iterations * settings.subsets;
    has_settled = settings.iterations >= 4 && steps >= 48 &&
                  (change <= std::pow(0.008, 2) * size || steps >= 600);
  }
  return held_out.error_of(volume, true);
}

}  // namespace

// The best penalty is in proportion to the error in the rays: their noise, and what voxels cannot
// model. Held-out views measure both, under a penalty so mild that it adds little of its own.
// Smooth errors, as from beam hardening or drift, are left out, since no penalty helps against
// them. The penalty that predicts those views best is no guide, as it leaves much noise in the
// volume.
SolverSettings tune_solver(const Pilot& pilot, SolverSettings settings) {
  const HeldOut held_out(pilot);
  if (settings.method != Method::tv) {
    settings.iterations = best_iterations(pilot, held_out, settings);
    return settings;
  }
  const Domain& domain = pilot.rays.domain;
  std::vector<float> start = pilot.start(held_out.used());
  const bool is_cold = start.empty();
  start.resize(domain.grid.voxels());
  double error = held_out.error_of(pilot.workspace.volume_from(start), true) / (is_cold ? 30 : 2);
  for (int round = 0; round < 2; ++round) {
    settings.penalty = 0.35 * error;
    error = settle(pilot, held_out, settings, start);
  }
  // With few views, much of the rest is detail that they missed, which more penalty would only
  // blur. bench/strength.py checks these factors.
  const double noise = std::min(held_out.noise(), error);
  const double rest = std::sqrt(error * error - noise * noise);
  const double views_a_pixel = std::clamp(pilot.density.views_a_pixel(domain), 0.15, 3.0);
  settings.penalty = std::hypot(0.75 * noise, 1.2 * std::sqrt(views_a_pixel) * rest);
  return settings;
}

}  // namespace conecl::ct
