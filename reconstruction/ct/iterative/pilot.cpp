#include "reconstruction/ct/iterative/pilot.hpp"

#include "host/base/integers.hpp"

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
        for (std::size_t at = row * columns; at < (row + 1) * columns; ++at) {
          if (values[at] > pilot.shadows.object_level)
            rays_.push_back({i * values.size() + at, values[at], weights[at]});
        }
      }
    }
  }

  const std::vector<int>& used() const { return used_; }

  /// The weighted RMS error of a volume's line integrals.
  double error_of(const Vector& volume) const {
    const std::vector<float> predicted = pilot_.workspace.project(volume, held_);
    double sum = 0;
    for (const Ray& ray : rays_) sum += ray.weight * std::pow(predicted[ray.place] - ray.value, 2);
    return std::sqrt(sum / std::max<std::size_t>(rays_.size(), 1));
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

// Runs until the volume has settled. Returns the held-out error.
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
  return held_out.error_of(volume);
}

}  // namespace

// The best penalty is in proportion to the error in the rays: their noise, and what voxels cannot
// model. Held-out views measure both, under a penalty so mild that it adds little of its own. The
// penalty that predicts them best is no guide, as it leaves much noise in the volume.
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
  double error = held_out.error_of(pilot.workspace.volume_from(start)) / (is_cold ? 30 : 2);
  for (int round = 0; round < 2; ++round) {
    settings.penalty = 0.35 * error;
    error = settle(pilot, held_out, settings, start);
  }
  // With few views, more of that error is detail that they missed. bench/strength.py checks the
  // fit.
  const double views_a_pixel = pilot.density.views_a_pixel(domain);
  settings.penalty = 1.07 * std::pow(std::clamp(views_a_pixel, 0.15, 4.0), 0.25) * error;
  return settings;
}

}  // namespace conecl::ct
