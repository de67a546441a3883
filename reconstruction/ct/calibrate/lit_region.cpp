#include "reconstruction/ct/calibrate/lit_region.hpp"

#include <algorithm>
#include <cmath>

#include "reconstruction/ct/calibrate/motion.hpp"
#include "reconstruction/ct/preprocess/checks/probe.hpp"

namespace conecl::ct {
namespace {

constexpr double brightest_border = 0.35;

// How much beam each column and each row gets where it is brightest, but for a few hot pixels.
std::array<std::vector<double>, 2> profiles_of(const ProjectionSource& source,
                                               const Normalisation& fields) {
  const Probe probe(source);
  const std::size_t pixels = source.shape().view_pixels();
  const bool is_intensity = has_intensities(fields, probe.type());
  const auto beam_at = [&](std::size_t pixel) {
    const double dark = fields.dark.size() == pixels ? fields.dark[pixel] : 0;
    if (fields.flat.size() == pixels) return std::fmax(fields.flat[pixel] - dark, 0);
    double most = 0;
    for (int view = 0; view < probe.views(); ++view) {
      const double value = probe.at(view, pixel);
      most = std::fmax(most, is_intensity ? value - dark : std::exp(-value));
    }
    return most;
  };
  std::array profiles{std::vector<double>(probe.columns()), std::vector<double>(probe.rows())};
  for (const int side : {0, 1}) {
    const int length = side == 0 ? probe.rows() : probe.columns();
    parallel_for(profiles[side].size(), [&](std::size_t line) {
      std::vector<double> values;
      for (int i = 0; i < length; i += std::max(length / 128, 1))
        values.push_back(beam_at(side == 0 ? probe.index(line, i) : probe.index(i, line)));
      profiles[side][line] = quantile(std::move(values), 0.95);
    });
  }
  return profiles;
}

// The lines to drop at the start of a profile. A border is dark all through, and ends in a step. An
// object's shadow fades, or takes more of the detector, as in a half-fan scan.
int border_of(const std::vector<double>& profile, double beam, double& border_level) {
  const int count = static_cast<int>(profile.size());
  const int step = std::max(count / 32, 2);
  const auto at = [&](int line) { return profile[std::min(line, count - 1)]; };
  double level = 0;
  for (int line = 0; line < count / 3; ++line) {
    level = std::max(level, profile[line]);
    if (level > brightest_border * beam) break;
    if (at(line + step) < 2 * level + 0.1 * beam) continue;
    int lit = line + 1;
    while (lit < line + 3 * step && at(lit) < 0.9 * at(lit + step)) ++lit;
    border_level = std::max(border_level, level / beam);
    return lit;
  }
  return 0;
}

}  // namespace

LitRegion find_lit_region(const ProjectionSource& source, const Normalisation& normalisation) {
  auto profiles = profiles_of(source, normalisation);
  LitRegion lit;
  std::array<Range, 2> kept;
  for (const int side : {0, 1}) {
    std::vector<double>& profile = profiles[side];
    const int count = static_cast<int>(profile.size());
    kept[side] = {0, count};
    const double beam = quantile(profile, 0.9);
    if (count < 32 || !(beam > 0)) continue;
    const int before = border_of(profile, beam, lit.border_level);
    std::ranges::reverse(profile);
    kept[side] = {before, count - before - border_of(profile, beam, lit.border_level)};
  }
  lit.pixels = {kept[0].first, kept[1].first, kept[0].count, kept[1].count};
  return lit;
}

}  // namespace conecl::ct
