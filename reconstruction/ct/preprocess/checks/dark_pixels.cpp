#include "reconstruction/ct/preprocess/checks/dark_pixels.hpp"

#include <algorithm>
#include <cmath>

#include "reconstruction/ct/preprocess/checks/patches.hpp"

namespace conecl::ct {
namespace {

// The probed views as what their pixels got above dark.
struct Signals {
  const Probe& probe;
  OpenBeam beam;
  const PixelMap& dead;

  // NaN where the pixel cannot measure.
  double at(int view, std::size_t pixel) const {
    if (is_set(dead, pixel) || !(beam.full(pixel) > 0)) return std::nan("");
    return probe.at(view, pixel) - beam.dark(pixel);
  }
};

// Floats may have been scaled, as transmissions are. If rays starve, the least that any pixel got
// is then about one count.
float one_count(const Signals& signals, bool has_zeros) {
  const Probe& probe = signals.probe;
  if (probe.type() != PixelType::float32) return 1;
  const double air = quantile(
      probe.sample(0, probe.detector(), [&](int, std::size_t i) { return signals.beam.full(i); }),
      0.9);
  if (air >= 100 || !(air > 0)) return 1;
  const auto positive = [&](int view, std::size_t pixel) {
    const double signal = signals.at(view, pixel);
    return signal > 0 ? signal : std::nan("");
  };
  const double least = has_zeros ? quantile(probe.sample(probe.detector(), positive), 0) : 0;
  return least > air / 100 ? air / 65536 : std::max(least, air / 65536);
}

// Metal on the axis starves the same pixels in every view. But the pixels around those are dim, or
// grow steeply brighter, where those around dead ones are like any others.
bool is_starved(const Patch& patch, const Signals& signals, double count) {
  int votes = 0;
  int dim = 0;
  for (int view = 0; view < signals.probe.views(); ++view) {
    for (const Exit& step : patch.exits) {
      const double near = signals.at(view, step.near);
      const double far = signals.at(view, step.far);
      if (std::isnan(near)) continue;
      ++votes;
      dim += near <= 4 * count || far > 3 * near ? 1 : near > 3 * far ? -1 : 0;
    }
  }
  return 3 * dim > votes;
}

// The pixels that are dark in some views only.
struct MovingZeros {
  int all = 0;
  int clumped = 0;  ///< With at least two more among their eight neighbours.
  int dim = 0;      ///< With a neighbour that is nearly dark too.
};

MovingZeros find_moving_zeros(const Signals& signals, int view, const PixelMap& counts,
                              double count) {
  const Probe& probe = signals.probe;
  MovingZeros found;
  constexpr int enough = 20000;
  for (std::size_t i = 0; i < counts.size() && found.all < enough; ++i) {
    if (counts[i] == 0 || counts[i] == probe.views() || !(signals.at(view, i) <= 0)) continue;
    const int column = i % probe.columns(), row = i / probe.columns();
    int zeros = 0;
    int dim = 0;
    for (int v = std::max(row - 1, 0); v <= std::min(row + 1, probe.rows() - 1); ++v) {
      for (int u = std::max(column - 1, 0); u <= std::min(column + 1, probe.columns() - 1); ++u) {
        const double signal = signals.at(view, probe.index(u, v));
        zeros += signal <= 0 ? 1 : 0;
        dim += signal <= dim_counts * count ? 1 : 0;
      }
    }
    ++found.all;
    found.clumped += zeros > 2 ? 1 : 0;
    found.dim += dim > 1 ? 1 : 0;
  }
  return found;
}

// Returns whether any of the pixels that are dark in every view are starved.
bool mark_dead_patches(const Signals& signals, const PixelMap& counts, PixelFaults& faults) {
  const Probe& probe = signals.probe;
  PixelMap always(counts.size());
  for (std::size_t i = 0; i < counts.size(); ++i) {
    always[i] = counts[i] == probe.views() && signals.at(0, i) <= 0 ? 1 : 0;
  }
  bool starves = false;
  for (const Patch& patch : find_patches(always, probe.columns(), probe.rows())) {
    if (is_starved(patch, signals, faults.one_count)) {
      starves = true;
      continue;
    }
    faults.dead.resize(counts.size());
    for (const std::uint32_t pixel : patch.pixels) faults.dead[pixel] = 1;
  }
  return starves;
}

bool has_line_integral(const Probe& probe, const Normalisation& complete, const PixelMap& dead,
                       int view, std::size_t pixel) {
  if (complete.kind == ProjectionKind::line_integral) {
    return !is_set(dead, pixel) && std::abs(probe.at(view, pixel)) < 1e25;
  }
  const double signal = Signals{probe, {complete}, dead}.at(view, pixel);
  return signal > 0 && std::isfinite(signal);
}

}  // namespace

bool tell_dead_from_starved(const Probe& probe, const Normalisation& complete,
                            PixelFaults& faults) {
  const Probe views = probe.without_blank_views();
  const Signals signals{views, {complete}, faults.dead};
  const std::vector<float>& dark = complete.dark;
  const bool may_have_zeros =
      dark.empty()
          ? views.lowest() <= 0
          : std::ranges::any_of(dark, [low = views.lowest()](float value) { return low <= value; });
  faults.one_count = one_count(signals, may_have_zeros);
  if (!may_have_zeros) return false;

  const PixelMap counts = views.count_views(
      [&](double value, std::size_t pixel) { return value <= signals.beam.dark(pixel); });
  const bool starves_in_place = mark_dead_patches(signals, counts, faults);
  std::vector<MovingZeros> moving(views.views());
  parallel_for(moving.size(), [&](std::size_t view) {
    moving[view] = find_moving_zeros(signals, static_cast<int>(view), counts, faults.one_count);
  });
  // Pixels that drop out at random are scattered, and a failed readout spoils few views.
  const auto clumped = std::ranges::count_if(
      moving, [](const MovingZeros& zeros) { return 2 * zeros.clumped > zeros.all; });
  faults.clumps_are_starved = starves_in_place || clumped >= 3;
  return faults.clumps_are_starved ||
         std::ranges::any_of(moving, [](const MovingZeros& zeros) { return zeros.dim > 0; });
}

int tallest_gap(const Probe& probe, const Normalisation& complete, const PixelMap& dead) {
  const auto is_gap = [&](int column, int row) {
    const std::size_t pixel = probe.index(column, row);
    if (is_set(dead, pixel)) return true;
    if (complete.kind == ProjectionKind::intensity && !(OpenBeam{complete}.full(pixel) > 0))
      return true;
    for (int view = 0; view < probe.views(); ++view) {
      if (std::isfinite(probe.at(view, pixel))) return false;
    }
    return true;
  };
  const auto is_wider = [&](int column, int row, int height) {
    int left = column, right = column;
    while (left >= 0 && is_gap(left, row)) --left;
    while (right < probe.columns() && is_gap(right, row)) ++right;
    return right - left - 1 > height;
  };
  int tallest = 0;
  for (int column = 0; column < probe.columns(); column += 1 + probe.columns() / 64) {
    int above = -1;  // A gap needs a good pixel on both sides.
    for (int row = 0; row < probe.rows(); ++row) {
      if (is_gap(column, row)) continue;
      const int height = row - above - 1;
      if (above >= 0 && height > std::max(tallest, 2 * repair_radius) &&
          is_wider(column, (above + row) / 2, height)) {
        tallest = height;
      }
      above = row;
    }
  }
  return tallest + tallest / 8;  // The kernel searches in growing steps.
}

std::vector<double> invalid_share_of_rows(const Probe& probe, const Normalisation& complete,
                                          const PixelMap& dead, const PixelRegion& region) {
  const int samples = std::min(region.columns, 64);
  std::vector<double> shares(probe.rows());
  parallel_for(shares.size(), [&](std::size_t row) {
    int invalid = 0;
    for (int view = 0; view < probe.views(); ++view) {
      for (int i = 0; i < samples; ++i) {
        const int column = region.first_column + (2 * i + 1) * region.columns / (2 * samples);
        const std::size_t pixel = probe.index(column, static_cast<int>(row));
        invalid += has_line_integral(probe, complete, dead, view, pixel) ? 0 : 1;
      }
    }
    shares[row] = 1.0 * invalid / samples / probe.views();
  });
  return shares;
}

}  // namespace conecl::ct
