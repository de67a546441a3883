#pragma once

#include <span>
#include <vector>

#include "reconstruction/ct/geometry/angles.hpp"
#include "reconstruction/ct/geometry/orbit.hpp"

namespace conecl::ct {

/// The angles about the axis at which some views were taken, in any order. All in radians.
struct Sweep {
  /// One distinct angle.
  struct Stop {
    double angle = 0;
    double to_next = 0;
    bool before_gap = false;  ///< Views are missing between it and the next.
    std::vector<int> views;
    double covered = 0;  ///< The part of `to_next` that the views at its ends stand for.
  };

  /// Angles that no view stands for. It begins and ends about half a step from the views beside it.
  struct Gap {
    double from = 0;
    double to = 0;
    int view_before = 0;
    int view_after = 0;

    double width() const { return to - from; }
    /// Whether the views beside it can stand in for the missing ones. They cannot for the part of
    /// the turn that a short scan leaves out.
    bool is_bridged() const { return width() <= radians(60); }
  };

  std::vector<Stop> stops;  ///< By rising angle. The widest step comes after the last.
  double step = 0;          ///< The mean of the steps that are no gaps.

  /// Without any view, one gap that covers every angle.
  std::vector<Gap> gaps() const;
  /// The angle that the views of a stop stand for together: halfway to each neighbour.
  double share_of(std::size_t stop) const;
  /// The full turn less the gaps.
  double arc() const;
  /// The length of the step that an angle within the arc typically falls into.
  double typical_step() const;
};

/// With `always_short` the widest step counts as a gap, however small it is.
Sweep find_sweep(const Orbit& orbit, std::span<const int> views, bool always_short = false);

/// Whether a step is long enough, by itself and beside the usual one, to leave streaks.
inline bool is_wide_step(double step, double usual) {
  return step > radians(10) && step > 3 * usual;
}

/// Each view's angle and number, rising from 0, with the widest gap after the last. The angles lie
/// within one turn. Of gaps that differ by less than `tolerance`, the first counts as the widest.
std::vector<std::pair<double, int>> unrolled(const std::vector<double>& angles, double tolerance);

}  // namespace conecl::ct
