#include "reconstruction/ct/geometry/fan.hpp"

#include "host/base/fail.hpp"
#include "reconstruction/ct/geometry/angles.hpp"

namespace conecl::ct {

std::string Fan::units_question() const {
  return fmt::format(
      "the detector reaches {:.0f} degrees from the axis, as seen from the source. Are pixel, "
      "source_to_axis and source_to_detector all in millimetres?",
      degrees(elevation == 0 ? wide() : true_wide()));
}

Fan find_fan(const Geometry& geometry, const Orbit& orbit) {
  for (std::size_t i = 0; i < geometry.views.size(); ++i) {
    if (frame_of(orbit, geometry.views[i]).ray.x > 0) continue;
    fail(
        "view {} does not look toward the axis that the views turn about. Filtered backprojection "
        "needs them to go around the object, and cannot serve a straight path. {}",
        i, what_serves_any_geometry);
  }
  const ViewFrame frame = mean_frame(orbit, geometry);
  const Fan fan{frame.fan_angle(-geometry.columns / 2.0, 0),
                frame.fan_angle(geometry.columns / 2.0, 0),
                frame.is_laminography() ? frame.elevation() : 0};
  const double top = geometry.rows / 2.0;
  const double nearest = std::min(frame.ray_to(0, top).x, frame.ray_to(0, -top).x);
  if (fan.elevation != 0 && fan.true_wide() < radians(60) &&
      (fan.wide() > radians(60) || nearest < 0.05 * frame.ray.x)) {
    fail(
        "at an elevation of {:.0f} degrees some rays run nearly along the axis, which filtered "
        "backprojection cannot serve. {}",
        degrees(fan.elevation), what_serves_any_geometry);
  }
  if (fan.wide() > radians(60)) throw Error(fan.units_question());
  return fan;
}

}  // namespace conecl::ct
