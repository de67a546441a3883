#include "reconstruction/ct/fdk/upright_panel.hpp"

#include <algorithm>

#include "host/base/fail.hpp"

namespace conecl::ct {
namespace {

// The rays to a panel's outermost pixels.
std::array<Vec3, 4> corner_rays(const ViewFrame& frame, const Geometry& geometry) {
  const double column = (geometry.columns - 1) / 2.0;
  const double row = (geometry.rows - 1) / 2.0;
  return {frame.ray_to(-column, -row), frame.ray_to(column, -row), frame.ray_to(-column, row),
          frame.ray_to(column, row)};
}

// An upright panel through a measured one's centre. Its pixel (0, 0) lies there too.
struct Cover {
  ViewFrame frame;
  std::array<double, 2> low{};   // The measured pixels lie between these columns and rows
  std::array<double, 2> high{};  // and these.

  Cover(const ViewFrame& measured, const Geometry& geometry) : frame(measured) {
    // The pitches are those that the source sees at the centre.
    const auto pitch = [&](const Vec3& step) {
      return norm(step - step.x / frame.ray.x * frame.ray);
    };
    if (frame.is_sideways()) std::swap(frame.column_step, frame.row_step);
    frame.column_step = {0, std::copysign(pitch(frame.column_step), frame.column_step.y), 0};
    frame.row_step = {0, 0, std::copysign(pitch(frame.row_step), frame.row_step.z)};
    // A corner that comes near the source would ask for an endless panel.
    const double most = geometry.columns + geometry.rows;
    for (const Vec3& ray : corner_rays(measured, geometry)) {
      const Vec3 point = frame.ray.x / std::max(ray.x, 1e-3 * frame.ray.x) * ray - frame.ray;
      const std::array pixel{point.y / frame.column_step.y, point.z / frame.row_step.z};
      for (const int i : {0, 1}) {
        low[i] = std::clamp(pixel[i], -most, low[i]);
        high[i] = std::clamp(pixel[i], high[i], most);
      }
    }
  }
};

PanelMap map_between(const ViewFrame& upright, const ViewFrame& measured) {
  const Vec3 normal = cross(measured.column_step, measured.row_step);
  const auto along = [&](const Vec3& direction) {
    const Vec3 scaled = direction / dot(normal, measured.ray);
    return std::array{static_cast<float>(dot(scaled, upright.column_step)),
                      static_cast<float>(dot(scaled, upright.row_step)),
                      static_cast<float>(dot(scaled, upright.ray))};
  };
  return {along(cross(measured.row_step, measured.ray)),
          along(cross(measured.ray, measured.column_step)), along(normal)};
}

}  // namespace

double row_tilt(const Geometry& geometry, const Orbit& orbit) {
  double squares = 0;
  for (const View& view : geometry.views) {
    const ViewFrame frame = frame_of(orbit, view);
    const Vec3& step = frame.column_step;
    double worst = 0;
    for (const Vec3& ray : corner_rays(frame, geometry)) {
      worst = std::max(worst, std::atan2(std::abs(step.z * ray.x - step.x * ray.z),
                                         std::abs(step.y * ray.x - step.x * ray.y)));
    }
    squares += worst * worst;
  }
  return std::sqrt(squares / geometry.views.size());
}

UprightPanels::UprightPanels(const Geometry& measured, const Orbit& orbit)
    : measured_columns(measured.columns), measured_rows(measured.rows) {
  std::vector<Cover> covers;
  std::array<int, 2> size{measured.columns % 2, measured.rows % 2};
  for (const View& view : measured.views) {
    const Cover& cover = covers.emplace_back(frame_of(orbit, view), measured);
    // Pixels come in pairs, so that those of a panel that is nearly upright stay where they are.
    for (const int i : {0, 1}) {
      while (size[i] < cover.high[i] - cover.low[i] + 0.5) size[i] += 2;
    }
  }
  geometry = {size[0], size[1]};
  if (std::int64_t{size[0]} * size[1] > 1 << 28)
    fail(
        "an upright panel that holds the detector has {} x {} pixels, above the limit of 16384 x "
        "16384",
        size[0], size[1]);

  for (std::size_t i = 0; i < covers.size(); ++i) {
    const View& view = measured.views[i];
    auto& [frame, low, high] = covers[i];
    frame.ray =
        frame.ray_to(std::round((low[0] + high[0]) / 2), std::round((low[1] + high[1]) / 2));
    maps.push_back(map_between(frame, frame_of(orbit, view)));
    geometry.views.push_back(view_of(orbit, view.source, frame));
  }
}

Range UprightPanels::rows_behind(Range rows) const {
  const double middle = (measured_rows - 1) / 2.0;
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  for (const PanelMap& map : maps) {
    for (const double side : {-0.5, 0.5}) {
      for (const int row : {rows.first, rows.end() - 1}) {
        const auto at = [&](const std::array<float, 3>& line) {
          return line[0] * side * (geometry.columns - 1) +
                 line[1] * (row - (geometry.rows - 1) / 2.0) + line[2];
        };
        if (!(at(map.w) > 0.01)) return {0, measured_rows};
        low = std::min(low, middle + at(map.row) / at(map.w));
        high = std::max(high, middle + at(map.row) / at(map.w));
      }
    }
  }
  // The cubic reads one row before a position and two after it.
  constexpr double margin = 0.1;  // For the kernel's rounding.
  const auto on_panel = [&](double row) { return std::clamp(row, 0.0, 2 * middle); };
  const int first = static_cast<int>(on_panel(on_panel(low) - margin - 1));
  const int last = static_cast<int>(on_panel(on_panel(high) + margin + 2));
  return {first, last + 1 - first};
}

}  // namespace conecl::ct
