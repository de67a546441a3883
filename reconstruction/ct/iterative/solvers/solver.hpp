#pragma once

#include <memory>

#include "reconstruction/ct/iterative/solvers/steps.hpp"
#include "reconstruction/ct/projectors/pair/matched_pair.hpp"

namespace conecl::ct {

/// The projector on the vectors of a space. It is all that a solver knows of the geometry.
class System {
 public:
  System(MatchedPair& pair, VectorSpace& space) : pair_(pair), space_(space) {}

  VectorSpace& space() const { return space_; }
  const Grid& grid() const { return pair_.grid(); }
  std::array<int, 3> size_of(std::span<const int> views) const {
    return {pair_.geometry().columns, pair_.geometry().rows, static_cast<int>(views.size())};
  }

  /// `images` may have room for more views.
  void forward(const Vector& volume, Vector& images, std::span<const int> views) const;
  void adjoint(const Vector& images, Vector& volume, std::span<const int> views) const;

 private:
  MatchedPair& pair_;
  VectorSpace& space_;
};

/// Some views, with their line integrals and the weights of their rays.
struct Subset {
  std::vector<int> views;
  Vector measured;
  Vector weights;  ///< For CGLS, a row for each view.
};

/// Improves a volume, a pass over the views at a time.
class Solver {
 public:
  virtual ~Solver() = default;

  /// Returns the squared norm of the misfit. With subsets, each adds its own as its turn comes.
  virtual double iterate() = 0;
  /// All that changes from pass to pass; the volume comes first.
  virtual std::vector<Vector*> state() = 0;
  const Vector& volume() { return *state().front(); }
};

// The subsets take their turns in the order given, and the first is the largest. The system must
// outlive the solver.
std::unique_ptr<Solver> make_cgls(const System& system, Subset all, Vector start);
std::unique_ptr<Solver> make_sart(const System& system, std::vector<Subset> subsets, Vector start);
/// `penalty` multiplies the total variation. The weights should be near 1 in the object.
std::unique_ptr<Solver> make_tv(const System& system, std::vector<Subset> subsets, Vector start,
                                double penalty);

/// The largest value, or 0.
float largest_of(const VectorSpace& space, const Vector& vector);

}  // namespace conecl::ct
