#include "reconstruction/ct/geometry/fan.hpp"

#include "host/base/fail.hpp"
#include "reconstruction/ct/geometry/angles.hpp"

namespace conecl::ct {

std::string Fan::units_question() const {
  return fmt::format(
      "the detector reaches {:.0f} degrees from the axis, as seen from the source. Are pixel, "
      "source_to_axis and source_to_detector all in millimetres?",
      degrees(wide()));
}

Fan find_fan(const Geometry& geometry, const Orbit& orbit) {
  for (std::size_t i = 0; i < geometry.views.size(); ++i) {
    if (frame_of(orbit, geometry.views[i]).ray.x > 0) continue;
    fail(
        "view {} does not look toward the axis that the sources turn about. They must go around "
        "the object; a straight path cannot be served",
        i);
  }
  const ViewFrame frame = mean_frame(orbit, geometry);
  const Fan fan{frame.fan_angle(-geometry.columns / 2.0, 0),
                frame.fan_angle(geometry.columns / 2.0, 0)};
  if (fan.wide() > radians(60)) throw Error(fan.units_question());
  return fan;
}

}  // namespace conecl::ct
