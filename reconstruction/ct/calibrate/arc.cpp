#include "reconstruction/ct/calibrate/arc.hpp"

#include <algorithm>
#include <cmath>

namespace conecl::ct {
namespace {

constexpr double shortest_arc_deg = 188;

bool fits_as_well(const Pairing& other, const Pairing& best) {
  return other.mismatch < 1.3 * best.mismatch + 0.02;
}

std::optional<ArcFit> fit_best(const Motion& motion, const ArcSearch& search) {
  const auto arc_of = [&](double scale) { return std::abs(scale) * motion.arc_deg; };
  std::vector<Pairing> alike;
  for (const Pairing& valley : search.valleys) {
    if (alike.empty() ||
        (fits_as_well(valley, alike[0]) && arc_of(valley.scale) >= shortest_arc_deg))
      alike.push_back(valley);
  }
  if (alike.empty()) return std::nullopt;
  const auto full = std::ranges::find_if(
      alike, [&](const Pairing& valley) { return std::abs(arc_of(valley.scale) - 360) < 8; });
  if (full != alike.end()) std::iter_swap(alike.begin(), full);
  ArcFit fit = fit_arc(motion, alike[0]);
  if (fit.mismatch > worst_motion_mismatch || arc_of(fit.scale) < shortest_arc_deg)
    return std::nullopt;
  if (alike.size() > 1) fit.rival_scale = alike[1].scale;
  return fit;
}

}  // namespace

std::optional<ArcFit> find_arc(const Motion& motion) {
  if (const auto fit = fit_best(motion, search_arcs(motion))) return fit;
  if (motion.columns <= 48) return std::nullopt;
  // Noise may hide a match that larger cells show.
  const Motion coarse = coarsened(motion, {.views = std::max(motion.steps / 3, 48), .columns = 48});
  return fit_best(coarse, search_arcs(coarse));
}

bool may_have_better_arc(const ArcSearch& search) {
  if (search.valleys.empty()) return false;
  const double best = search.valleys[0].mismatch;
  return best < 1.5 * worst_motion_mismatch && 1.2 * best < search.as_stated.mismatch;
}

std::optional<ArcFit> find_better_arc(const Motion& motion) {
  const ArcSearch search = search_arcs(motion);
  if (!may_have_better_arc(search) || fits_as_well(search.as_stated, search.valleys[0]))
    return std::nullopt;
  const auto fit = fit_best(motion, search);
  if (fit && std::abs(fit->scale - 1) < std::max(4 * fit->scale_error, 0.01)) return std::nullopt;
  return fit;
}

}  // namespace conecl::ct
