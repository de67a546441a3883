// Conjugate gradients on the normal equations: Hestenes and Stiefel, "Methods of conjugate
// gradients for solving linear systems", J. Res. NBS 49(6), 1952. It holds three volumes and two
// scans.

#include "reconstruction/ct/iterative/solvers/solver.hpp"

namespace conecl::ct {
namespace {

class Cgls final : public Solver {
 public:
  Cgls(const System& system, Subset all, Vector start)
      : system_(system),
        space_(system.space()),
        all_(std::move(all)),
        volume_(std::move(start)),
        direction_(space_.zeros(volume_.size)),
        gradient_(space_.zeros(volume_.size)),
        images_(space_.zeros(residual().size)),
        last_square_(space_.zeros({1, 1, 1})) {
    system_.forward(volume_, images_, all_.views);
    step_residual(space_, residual(), images_, all_.weights, 1);
  }

  double iterate() override {
    system_.adjoint(images_, gradient_, all_.views);
    const auto square = static_cast<float>(combine(space_, gradient_, 1, volume_, 0));
    const float before = space_.values_of(last_square_)[0];
    last_square_ = space_.from({1, 1, 1}, {square});
    combine(space_, direction_, before == 0 ? 0 : square / before, gradient_, 1);
    system_.forward(direction_, images_, all_.views);
    // The usual formula for the step relies on exact arithmetic. This one never raises the
    // residual.
    const auto step = static_cast<float>(search_line(space_, residual(), images_, all_.weights));
    combine(space_, volume_, 1, direction_, step);
    return step_residual(space_, residual(), images_, all_.weights, step);
  }

  std::vector<Vector*> state() override {
    return {&volume_, &direction_, &residual(), &images_, &last_square_};
  }

 private:
  Vector& residual() { return all_.measured; }

  const System& system_;
  VectorSpace& space_;
  Subset all_;
  Vector volume_;
  Vector direction_;
  Vector gradient_;
  Vector images_;       ///< Between passes, the weighted residual.
  Vector last_square_;  ///< Of the gradient.
};

}  // namespace

std::unique_ptr<Solver> make_cgls(const System& system, Subset all, Vector start) {
  return std::make_unique<Cgls>(system, std::move(all), std::move(start));
}

}  // namespace conecl::ct
