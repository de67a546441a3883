#include "engine/diagnostics/standard_scans.hpp"

#include <random>

#include "host/base/text.hpp"
#include "reconstruction/ct/geometry/angles.hpp"

namespace conecl::diagnostics {
namespace {

Vec3 rotated(const Vec3& v, const Vec3& rotation) {
  const double angle = norm(rotation);
  const Vec3 axis = unit(rotation);
  return std::cos(angle) * v + std::sin(angle) * cross(axis, v) +
         (1 - std::cos(angle)) * dot(axis, v) * axis;
}

}  // namespace

StandardScan standard_scan(std::string_view name) {
  constexpr std::array<StandardScan, 4> scans{{{"R512", 512, 496, 1248, 960, 0.308, 200},
                                               {"I512", 512, 720, 512, 512, 0.8, 360},
                                               {"R1024", 1024, 496, 1248, 960, 0.308, 200},
                                               {"M1024", 1024, 1024, 1024, 1024, 0.4, 360}}};
  return scans.at(choose("workload", name,
                         std::array{scans[0].name, scans[1].name, scans[2].name, scans[3].name}));
}

Geometry geometry_of(const StandardScan& scan, bool general) {
  Geometry geometry = make_geometry({.source_to_axis = 750,
                                     .source_to_detector = 1200,
                                     .pixel = {scan.pixel, scan.pixel},
                                     .angles = even_angles(scan.views, scan.arc)},
                                    scan.columns, scan.rows);
  if (!general) return geometry;
  // Raw numbers from the generator, since the standard distributions differ between libraries.
  std::mt19937 random(496);
  const auto either_way = [&] { return random() / 2147483648.0 - 1; };
  const auto any_direction = [&] { return unit({either_way(), either_way(), either_way()}); };
  for (View& view : geometry.views) {
    const double heading = ct::pi * either_way();
    const Vec3 tilt = ct::radians(0.5) * Vec3{std::cos(heading), std::sin(heading), 0};
    const Vec3 shift = any_direction();
    view = {rotated(view.source, tilt) + shift, rotated(view.detector_centre, tilt) + shift,
            rotated(view.column_step, tilt), rotated(view.row_step, tilt)};
  }
  return geometry;
}

Grid cube(int size) {
  const double voxel = 256.0 / size;
  return Grid::centred({size, size, size}, {voxel, voxel, voxel});
}

}  // namespace conecl::diagnostics
