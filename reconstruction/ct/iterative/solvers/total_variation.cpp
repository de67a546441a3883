// Weighted least squares with a total-variation penalty; variation.cl cites the method. The weights
// enter only the rays' own steps, so dense parts of the object converge as fast as light ones.

#include "reconstruction/ct/iterative/solvers/solver.hpp"

namespace conecl::ct {
namespace {

class TotalVariation final : public Solver {
 public:
  TotalVariation(const System& system, std::vector<Subset> subsets, Vector start, double penalty)
      : system_(system),
        space_(system.space()),
        subsets_(std::move(subsets)),
        volume_(std::move(start)),
        pull_(space_.zeros(volume_.size)),
        change_(space_.zeros(volume_.size)),
        images_(space_.zeros(subsets_.front().measured.size)) {
    for (Vector& along : flux_) along = space_.zeros(volume_.size);
    for (const Subset& subset : subsets_) duals_.push_back(space_.zeros(subset.measured.size));

    // The steps are stable while the rays' share of this budget and the flux's add up to under 1.
    const double flux_share = 0.2;
    const Vec3& side = system.grid().spacing;
    const double gradient_square =
        4 / (side.x * side.x) + 4 / (side.y * side.y) + 4 / (side.z * side.z);
    // Smaller steps of the rays let the volume swing, and larger ones leave it too little.
    const double ray_step = 2.5 / std::sqrt(std::max({volume_.size[0], volume_.size[1], 64}));
    const double volume_step = (1 - flux_share) / (subsets_.size() * ray_step * norm_square());
    ray_step_ = static_cast<float>(ray_step);
    volume_step_ = static_cast<float>(volume_step);
    flux_step_ = static_cast<float>(flux_share / (volume_step * gradient_square));
    penalty_ = static_cast<float>(penalty * side.x * side.y * side.z);
  }

  double iterate() override {
    const Vec3& spacing = system_.grid().spacing;
    double misfit = 0;
    for (std::size_t i = 0; i < subsets_.size(); ++i) {
      const Subset& subset = subsets_[i];
      system_.forward(volume_, images_, subset.views);
      misfit += step_rays(space_, subset.measured, images_, duals_[i], subset.weights, ray_step_);
      system_.adjoint(images_, change_, subset.views);
      step_volume(space_, volume_, pull_, change_, flux_, spacing, volume_step_,
                  static_cast<int>(subsets_.size()));
      step_flux(space_, change_, flux_, spacing, flux_step_, penalty_);
    }
    return misfit;
  }

  std::vector<Vector*> state() override {
    std::vector all{&volume_, &pull_};
    for (Vector& along : flux_) all.push_back(&along);
    for (Vector& dual : duals_) all.push_back(&dual);
    return all;
  }

 private:
  // A bound on the squared norm of a subset's projector: the largest voxel of A' A 1. Subsets of
  // many views are alike, so a few views' worth of them speak for all.
  double norm_square() {
    Vector& ones = flux_[0];
    Vector& largest = flux_[1];
    combine(space_, ones, 0, pull_, 0, 1);
    std::size_t views = 0;
    for (auto subset = subsets_.begin(); subset != subsets_.end() && views < 16; ++subset) {
      system_.forward(ones, images_, subset->views);
      system_.adjoint(images_, change_, subset->views);
      keep_larger(space_, largest, change_);
      views += subset->views.size();
    }
    const double bound = std::max(largest_of(space_, largest), 1.0F);
    for (Vector* used : {&ones, &largest}) combine(space_, *used, 0, pull_, 0);
    return bound;
  }

  const System& system_;
  VectorSpace& space_;
  std::vector<Subset> subsets_;
  std::vector<Vector> duals_;  ///< Of each subset's rays.
  Vector volume_;
  Vector pull_;  ///< The adjoint of all the duals.
  Vector change_;
  Flux flux_;
  Vector images_;
  float ray_step_ = 0;
  float volume_step_ = 0;
  float flux_step_ = 0;
  float penalty_ = 0;
};

}  // namespace

std::unique_ptr<Solver> make_tv(const System& system, std::vector<Subset> subsets, Vector start,
                                double penalty) {
  return std::make_unique<TotalVariation>(system, std::move(subsets), std::move(start), penalty);
}

}  // namespace conecl::ct
