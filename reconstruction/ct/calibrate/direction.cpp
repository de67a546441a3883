// In a fan beam, which view holds the opposite of a ray depends on the turning direction. On a
// short scan a wrong offset can make up for much of a wrong direction, so each gets its own offset.

#include "reconstruction/ct/calibrate/direction.hpp"

#include <algorithm>

#include "reconstruction/ct/calibrate/axis.hpp"
#include "reconstruction/ct/calibrate/ray_pairs.hpp"

namespace conecl::ct {
namespace {

// At one whitening for both directions, so that their misfits can be compared.
double misfit_about(const Sinogram& sinogram, const Axis& axis) {
  PairSums sum;
  for (const PairSums& line : compare_opposite_rays(sinogram, axis, 0.5)) sum.add(1, line);
  return sum.pairs > 0 ? sum.squares / sum.pairs : infinity;
}

}  // namespace

bool reversed_fits_clearly_better(Sinogram sinogram, const Axis& start) {
  while (sinogram.columns.count > most_searched_columns) sinogram = with_half_the_columns(sinogram);
  constexpr Unknowns offset{.x = true, .roll = false};
  const AxisSearch search = search_axis(sinogram, start, offset);
  if (search.best.turning > 0 || search.mismatch > worst_mismatch) return false;
  const auto least_misfit = [&](int turning) {
    Axis axis = search.best;
    axis.turning = turning;
    return std::min(misfit_about(sinogram, axis),
                    misfit_about(sinogram, fit_axis(sinogram, axis, offset).axis));
  };
  return least_misfit(-1) < clearly_better * least_misfit(1);
}

}  // namespace conecl::ct
