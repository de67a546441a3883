#include "reconstruction/ct/geometry/places.hpp"

#include "reconstruction/ct/geometry/fan.hpp"

namespace conecl::ct {

std::vector<Place> find_places(const Geometry& geometry, const Orbit& orbit) {
  std::vector<Place> places;
  for (int view = 0; view < std::ssize(geometry.views); ++view) {
    const ViewFrame frame = frame_of(orbit, geometry.views[view], geometry.detector);
    const Place own{frame.column_at(0) / geometry.columns, std::log(frame.magnification())};
    const auto is_elsewhere = [&](const Place& other) {
      return std::abs(other.axis - own.axis) > least_shift ||
             std::abs(other.zoom - own.zoom) > least_shift;
    };
    const auto same = std::ranges::find_if_not(places, is_elsewhere);
    (same == places.end() ? places.emplace_back(own) : *same).views.push_back(view);
  }
  return places;
}

}  // namespace conecl::ct
