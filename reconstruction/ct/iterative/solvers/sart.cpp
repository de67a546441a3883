// Andersen and Kak, "Simultaneous algebraic reconstruction technique (SART)", Ultrasonic Imaging
// 6(1), 1984, on subsets of views. With one subset it is SIRT.

#include "reconstruction/ct/iterative/solvers/solver.hpp"

namespace conecl::ct {
namespace {

class Sart final : public Solver {
 public:
  Sart(const System& system, std::vector<Subset> subsets, Vector start)
      : system_(system),
        space_(system.space()),
        subsets_(std::move(subsets)),
        volume_(std::move(start)),
        change_(space_.zeros(volume_.size)),
        coverage_(space_.zeros(volume_.size)),
        images_(space_.zeros(subsets_.front().measured.size)) {
    // A volume for each subset's coverage would not fit. Dividing by the largest is always stable.
    for (const Subset& subset : subsets_) {
      system_.adjoint(subset.weights, change_, subset.views);
      keep_larger(space_, coverage_, change_);
    }
    least_coverage_ = std::max(largest_of(space_, coverage_), 1e-20F) / 100;

    const Vec3& spacing = system.grid().spacing;
    const auto shortest = static_cast<float>(std::min({spacing.x, spacing.y, spacing.z}));
    combine(space_, change_, 0, volume_, 0, 1);
    for (Subset& subset : subsets_) {
      system_.forward(change_, images_, subset.views);
      Vector per_length = space_.zeros(subset.weights.size);
      add_ratio(space_, per_length, subset.weights, images_, shortest);
      subset.weights = std::move(per_length);
    }
  }

  double iterate() override {
    double misfit = 0;
    for (const Subset& subset : subsets_) {
      system_.forward(volume_, images_, subset.views);
      misfit += weigh_residual(space_, subset.measured, images_, subset.weights);
      system_.adjoint(images_, change_, subset.views);
      add_ratio(space_, volume_, change_, coverage_, least_coverage_);
    }
    return misfit;
  }

  std::vector<Vector*> state() override { return {&volume_}; }

 private:
  const System& system_;
  VectorSpace& space_;
  std::vector<Subset> subsets_;  ///< Their weights are divided by the rays' lengths.
  Vector volume_;
  Vector change_;
  Vector coverage_;
  Vector images_;
  float least_coverage_ = 0;
};

}  // namespace

std::unique_ptr<Solver> make_sart(const System& system, std::vector<Subset> subsets, Vector start) {
  return std::make_unique<Sart>(system, std::move(subsets), std::move(start));
}

}  // namespace conecl::ct
