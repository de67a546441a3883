#pragma once

#include <array>

#include "reconstruction/ct/geometry/sweep.hpp"

namespace conecl::ct {

/// The lines within some distance of the axis, and the views that measured them. A view at the
/// angle a measures, with its ray of the fan angle f, the same line as a view at a + pi - 2 f does
/// with -f. So a line can come from either side of the detector.
///
/// A distance from the axis is held as an offset: the fan angle at which the farthest source sees
/// it. On a circle that is the fan angle itself.
struct Zone {
  std::array<Sweep, 2> sides;  ///< The views that see it at positive fan angles, and at negative.
  double start = 0;            ///< All of them see from this offset, in every row,
  double limit = 0;            ///< out to this one.
  double reach = 0;            ///< The nearest of their outer edges, in the middle row.
  int members = 0;             ///< The views of both sides together.
};

/// Which lines a scan measured, from the axis outward. A centred detector gives one zone. A shifted
/// one adds a second, which only its wide side sees; further places of the detector add more.
struct Zones {
  std::vector<Zone> zones;  ///< Each overlaps the one before.
  double radius = 0;        ///< Of the farthest source.
  double pixel = 0;         ///< The offset that one column spans.
  /// Many views see well beyond the last zone, but from too few directions.
  bool stops_short = false;

  double reach() const { return zones.back().reach; }
  /// That of the ray to a pixel, which counts from the detector's centre.
  double offset_of(const ViewFrame& frame, double column, double row) const;
};

/// Which zones beyond the first to take.
enum class OuterZones { none, complete, all };

/// Throws Error if no view sees the axis. `always_short` is find_sweep's.
Zones find_zones(const Geometry& geometry, const Orbit& orbit,
                 OuterZones outer = OuterZones::complete, bool always_short = false);

/// The widest ranges of directions in which neither side measured a line of a zone.
struct Unmeasured {
  double bridged = 0;  ///< Where nearby views can stand in.
  double lost = 0;     ///< Where none can.
  /// The whole width of a bridged gap that the opposite side fills in part at most, or with no
  /// views to spare. The weights then jump within a view, which streaks however little is missing.
  double ill_filled = 0;
};

Unmeasured unmeasured(const Zone& zone, double offset);

}  // namespace conecl::ct
