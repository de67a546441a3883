#pragma once

#include "reconstruction/ct/iterative/workspace.hpp"

namespace conecl::ct {

/// Trial runs on a few slices, with some views held out to judge them by.
struct Pilot {
  Workspace& workspace;
  const Rays& rays;
  const Orbit& orbit;
  const RayWeights& weights;
  RayDensity density;
  /// The first guess from some of the views; empty for zeros.
  std::function<std::vector<float>(const std::vector<int>& views)> start;
};

/// Fills in the iterations and, for tv, the penalty. `settings` gives the method and its subsets.
SolverSettings tune_solver(const Pilot& pilot, SolverSettings settings);

}  // namespace conecl::ct
