#include <conecl/phantom.hpp>

#include "host/base/fail.hpp"
#include "reconstruction/ct/geometry/angles.hpp"
#include "reconstruction/ct/projectors/exposure.hpp"

namespace conecl {
namespace {

// A direction in the space where the ellipsoid is the unit ball.
Vec3 in_unit_ball(const Ellipsoid& ellipsoid, const Vec3& direction) {
  const double c = std::cos(ct::radians(ellipsoid.turn_deg));
  const double s = std::sin(ct::radians(ellipsoid.turn_deg));
  return {(c * direction.x + s * direction.y) / ellipsoid.radii.x,
          (c * direction.y - s * direction.x) / ellipsoid.radii.y, direction.z / ellipsoid.radii.z};
}

class PhantomSource final : public ProjectionSource {
 public:
  PhantomSource(Phantom phantom, Geometry geometry, const Exposure& exposure)
      : phantom_(std::move(phantom)), geometry_(std::move(geometry)), exposure_(exposure) {}

  StackShape shape() const override {
    return {static_cast<int>(geometry_.views.size()), geometry_.columns, geometry_.rows,
            ct::recorded_type(exposure_)};
  }

  void read(int view, Range rows, std::span<std::byte> out) const override {
    for (int row = rows.first; row < rows.end(); ++row) {
      ct::record_row(integrate_row(geometry_.views[view], row), exposure_, view, row,
                     out.subspan((row - rows.first) * shape().row_bytes()));
    }
  }

 private:
  std::vector<double> integrate_row(const View& view, int row) const {
    std::vector<std::array<Vec3, 2>> rays(geometry_.columns);  // Start and direction.
    for (int column = 0; column < geometry_.columns; ++column) {
      const Vec3 pixel = geometry_.pixel_position(view, column, row);
      const Vec3 start = geometry_.ray_start(view, pixel);
      rays[column] = {start, unit(pixel - start)};
    }
    std::vector<double> sums(geometry_.columns);
    for (const Ellipsoid& ellipsoid : phantom_) {
      const Vec3 x = in_unit_ball(ellipsoid, {1, 0, 0});
      const Vec3 y = in_unit_ball(ellipsoid, {0, 1, 0});
      const double z = 1 / ellipsoid.radii.z;
      const auto mapped = [&](const Vec3& v) {
        return Vec3{v.x * x.x + v.y * y.x, v.x * x.y + v.y * y.y, v.z * z};
      };
      for (int column = 0; column < geometry_.columns; ++column) {
        const Vec3 ray = mapped(rays[column][1]);
        const Vec3 moment = cross(mapped(rays[column][0] - ellipsoid.centre), ray);
        const double inside = dot(ray, ray) - dot(moment, moment);
        if (inside > 0)
          sums[column] += ellipsoid.attenuation * 2 * std::sqrt(inside) / dot(ray, ray);
      }
    }
    return sums;
  }

  Phantom phantom_;
  Geometry geometry_;
  Exposure exposure_;
};

}  // namespace

Phantom sample_phantom(double radius) {
  Phantom phantom{
      {{0, 0, 0}, {0.80, 0.96, 0.88}, 0.04},
      {{0, 0, 0}, {0.73, 0.89, 0.81}, -0.02},
      {{0.28, 0.05, 0}, {0.13, 0.36, 0.30}, -0.012, -18},
      {{-0.27, 0.10, 0.08}, {0.17, 0.42, 0.24}, -0.006, 20},
      {{0.02, 0.56, -0.12}, {0.22, 0.16, 0.34}, 0.008},
      {{-0.18, -0.56, 0}, {0.09, 0.09, 0.09}, 0.03},
      {{0.06, -0.60, 0}, {0.06, 0.06, 0.06}, 0.03},
      {{0.24, -0.56, 0}, {0.035, 0.035, 0.035}, 0.03},
      {{0.10, -0.15, 0.52}, {0.25, 0.14, 0.11}, 0.02, 35},
  };
  for (Ellipsoid& ellipsoid : phantom) {
    ellipsoid.centre = radius * ellipsoid.centre;
    ellipsoid.radii = radius * ellipsoid.radii;
  }
  return phantom;
}

double attenuation_at(const Phantom& phantom, const Vec3& point) {
  double sum = 0;
  for (const Ellipsoid& ellipsoid : phantom) {
    if (norm(in_unit_ball(ellipsoid, point - ellipsoid.centre)) <= 1) sum += ellipsoid.attenuation;
  }
  return sum;
}

std::shared_ptr<const ProjectionSource> project(const Phantom& phantom, const Geometry& geometry,
                                                const Exposure& exposure) {
  validate(geometry);
  for (const auto& [centre, radii, attenuation, turn_deg] : phantom) {
    if (!(radii.x > 0 && radii.y > 0 && radii.z > 0) || !is_finite(centre + radii) ||
        !std::isfinite(attenuation + turn_deg)) {
      fail("an ellipsoid needs finite values and radii above 0");
    }
  }
  ct::require_possible(exposure);
  return std::make_shared<PhantomSource>(phantom, geometry, exposure);
}

}  // namespace conecl
