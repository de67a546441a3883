#pragma once

#include "reconstruction/ct/iterative/checkpoint_store.hpp"
#include "reconstruction/ct/iterative/workspace.hpp"

namespace conecl::ct {

/// How far a run has come.
struct Milestone {
  SolverSettings settings;
  int done = 0;
  double residual = 0;
};

void save_checkpoint_if_due(CheckpointStore& store, const Domain& domain,
                            const Milestone& milestone, const VectorSpace& space, Solver& solver);

/// Nothing if there is no checkpoint. Throws Error for one that is damaged or of another domain.
std::optional<Milestone> read_milestone(const CheckpointStore& store, const Domain& domain);
/// Into a solver that was begun with the milestone's settings.
void restore_solver(const CheckpointStore& store, const VectorSpace& space, Solver& solver);

}  // namespace conecl::ct
