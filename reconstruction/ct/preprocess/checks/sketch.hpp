#pragma once

#include <array>

#include "reconstruction/ct/preprocess/checks/probe.hpp"

namespace conecl::ct {

/// Whether the left edge of the detector, and the right, should see past the object. The near edge
/// of a half-fan detector should not.
using OpenSides = std::array<bool, 2>;

/// The probed views at up to 64 columns, with noise evened out down each column.
class Sketch {
 public:
  /// `value` gives NaN for a pixel that does not count. Columns of only those are left out.
  Sketch(const Probe& probe, const PixelRegion& region, const Probe::Value& value);

  bool is_too_small() const { return columns_ < 12; }
  /// The levels that 2 % of the picture are below, and above.
  double low() const { return low_; }
  double high() const { return high_; }
  /// The share of the way from low to high at which the median of the lower open edge lies, and
  /// that of the higher one. NaN if neither is open.
  std::array<double, 2> edge_heights(OpenSides sides) const;
  /// Whether most rows rise from an open edge straight to a high, level part, as they do from a
  /// dead border into the beam.
  bool has_shadowed_edges(OpenSides sides) const;

  /// These take the values for intensities. The middle of the brightest cluster of them:
  double bright_level() const;
  /// How far noise may raise that, as a share of it.
  double bright_noise() const;
  /// Whether the brightest parts are level, as air is. Inside an object they slope.
  bool may_show_air() const;
  /// Whether, besides, they surround an object, or lie beside one in most views.
  bool clearly_shows_air() const;

 private:
  std::vector<double> column(int index) const;
  bool has_air_at_edge(int edge, int inward) const;
  double height(double value) const { return (value - low_) / (high_ - low_); }

  int views_;
  int columns_ = 0;
  int lines_ = 0;               ///< Rows, of all views.
  std::vector<double> values_;  ///< Column by column.
  double low_ = 0;
  double high_ = 0;
};

/// The middle of the brightest cluster of samples. The maximum would be air plus its noise.
double brightest_cluster(std::vector<double> samples);

}  // namespace conecl::ct
