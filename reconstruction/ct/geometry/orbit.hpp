#pragma once

#include <conecl/geometry.hpp>

namespace conecl::ct {

/// The axis that the views turn about, and their angles around it.
///
/// A parallel beam is held as a cone whose source lies a million fields of view away, on the ray
/// through the axis. That changes no weight by more than a float's rounding, so one set of rules
/// serves both. Its `centre` and `thickness` tell where the rays to the detector's middle pass.
struct Orbit {
  /// If the views look at a point well away from their circle's centre, the axis passes through it.
  Vec3 centre;                 ///< On the axis, at the mean height of the sources.
  Vec3 axis;                   ///< A unit vector; angles grow anticlockwise about it.
  double radius = 0;           ///< The mean distance of the sources from the axis.
  double thickness = 0;        ///< How far the sources spread along the axis, millimetres.
  std::vector<double> angles;  ///< Of each view, in radians within one turn.
  Beam beam = Beam::cone;
};

/// For a path of any shape, such as a helix. Views that fix no axis, as one or two do, are taken to
/// turn about z.
Orbit find_orbit(const Geometry& geometry);

/// The circle that fits the sources best. It is the orbit itself if they lie near one plane.
Orbit fit_circle(const Geometry& geometry);

/// A view as its source sees it: x toward the axis, y along the path, z along the axis.
struct ViewFrame {
  double radius = 0;  ///< From the source to the axis.
  Vec3 ray;           ///< To the detector's centre.
  Vec3 column_step;
  Vec3 row_step;
  double height = 0;  ///< Of the source above the orbit's centre.
  Beam beam = Beam::cone;
  Detector detector = Detector::flat;

  /// `column` and `row` count from the detector's centre. The fan angle is in radians.
  Vec3 ray_to(double column, double row) const;
  double fan_angle(double column, double row) const;
  /// Where the ray of a fan angle meets a row, from the detector's centre.
  double column_at(double fan, double row = 0) const;
  /// How far above the orbit's centre the ray to a row crosses the axis.
  double height_at_axis(double row = 0) const;
  /// The angle in radians between the plane across the axis and the ray that the middle row gets
  /// through the axis.
  double elevation() const;
  /// Whether the beam crosses the axis at a clear slant, and the detector is tilted to face it.
  bool is_laminography() const;
  /// The part of `ray` that is the radius of a curved detector.
  Vec3 cylinder_radius() const { return ray - dot(ray, unit(row_step)) * unit(row_step); }
  /// The flat panel that touches a curved one at a column, with its centre there.
  ViewFrame tangent_at(double column) const;
  /// Whether its rows run more along the axis than its columns do.
  bool is_sideways() const { return std::abs(unit(column_step).z) > std::abs(unit(row_step).z); }
  /// How much larger a length at the axis is on the detector.
  double magnification() const;
  /// The pitch of the columns, and of the rows, as seen at the axis.
  double column_pitch_at_axis() const { return norm(column_step) / magnification(); }
  double row_pitch_at_axis() const { return norm(row_step) / magnification(); }
};

/// Only positions off the detector's centre depend on `detector`.
ViewFrame frame_of(const Orbit& orbit, const View& view, Detector detector = Detector::flat);
/// The way back, for a view from the same side as `like`.
View view_of(const Orbit& orbit, const View& like, const ViewFrame& frame);

/// A view with its detector's size, both turned if need be so that its rows run across the axis.
struct LevelView {
  ViewFrame frame;
  int columns = 0;
  int rows = 0;
};

LevelView level_view(const Orbit& orbit, const Geometry& geometry, const View& view);

/// The frame of the average view, which for an ideal circle is that of every view.
ViewFrame mean_frame(const Orbit& orbit, const Geometry& geometry);

}  // namespace conecl::ct
