#include "bench/fdk/geometries.hpp"

#include <cmath>

#include "reconstruction/ct/geometry/angles.hpp"

namespace conecl::bench {

std::vector<ScanKind> scan_kinds(const diagnostics::StandardScan& scan) {
  const Circle circle{.source_to_axis = 750,
                      .source_to_detector = 1200,
                      .pixel = {scan.pixel, scan.pixel},
                      .angles = even_angles(scan.views)};
  const double at_axis = scan.pixel * circle.source_to_axis / circle.source_to_detector;
  const auto whole = [&](const Circle& any) { return make_geometry(any, scan.columns, scan.rows); };

  const Circle parallel{
      .pixel = {at_axis, at_axis}, .angles = even_angles(scan.views, 180), .beam = Beam::parallel};
  Circle curved = circle;
  curved.detector = Detector::curved;
  Circle shifted = circle;
  shifted.axis_offset = at_axis * scan.columns / 4;
  Circle slanted = circle;
  slanted.elevation_deg = 30;
  // A quarter of the rows, at a pitch of 1, and a turn more than the cube's height.
  const int rows = scan.rows / 4;
  Circle helix = circle;
  helix.feed_per_turn = at_axis * rows;
  const double turns = diagnostics::cube(1).spacing.z / helix.feed_per_turn + 1;
  const int views = static_cast<int>(std::ceil(turns * scan.views));
  helix.angles = even_angles(views, 360.0 * views / scan.views);

  return {{"circle", whole(circle)},
          {"parallel", whole(parallel)},
          {"curved", whole(curved)},
          {"shifted", whole(shifted)},
          {"laminography",
           whole(slanted),
           {{{}, {80, 80, 80}, 0.02}},
           std::cos(ct::radians(slanted.elevation_deg))},
          {"helix", make_geometry(helix, scan.columns, rows)}};
}

}  // namespace conecl::bench
