#include "reconstruction/ct/iterative/solvers/steps.hpp"

namespace conecl::ct {
namespace {

constexpr std::string_view least_squares_file = "ct/iterative/least_squares.cl";
constexpr std::string_view variation_file = "ct/iterative/variation.cl";

template <typename... Vectors>
std::array<ocl::Operand, sizeof...(Vectors)> operands(Vectors&... vectors) {
  return {vectors...};
}

std::array<float, 4> per_side(const Vec3& spacing) {
  return {static_cast<float>(1 / spacing.x), static_cast<float>(1 / spacing.y),
          static_cast<float>(1 / spacing.z)};
}

}  // namespace

double combine(VectorSpace& space, Vector& y, float of_y, const Vector& x, float of_x,
               float constant) {
  return space.run({least_squares_file, "combine", true}, y.size, operands(y, x), of_y, of_x,
                   constant)[0];
}

double search_line(VectorSpace& space, const Vector& residual, const Vector& change,
                   const Vector& taper) {
  const auto [along, square] = space.run({least_squares_file, "search_line", true}, residual.size,
                                         operands(residual, change, taper));
  return square == 0 ? 0 : along / square;
}

double step_residual(VectorSpace& space, Vector& residual, Vector& change, const Vector& taper,
                     float step) {
  return space.run({least_squares_file, "step_residual", true}, residual.size,
                   operands(residual, change, taper), step)[0];
}

double weigh_residual(VectorSpace& space, const Vector& measured, Vector& projected,
                      const Vector& weights) {
  return space.run({least_squares_file, "weigh_residual", true}, measured.size,
                   operands(projected, measured, weights))[0];
}

void add_ratio(VectorSpace& space, Vector& y, const Vector& above, const Vector& below,
               float floor) {
  space.run({least_squares_file, "add_ratio"}, y.size, operands(y, above, below), floor);
}

void keep_larger(VectorSpace& space, Vector& y, const Vector& x) {
  space.run({least_squares_file, "keep_larger"}, y.size, operands(y, x));
}

double step_rays(VectorSpace& space, const Vector& measured, Vector& projected, Vector& dual,
                 const Vector& weights, float step) {
  return space.run({variation_file, "step_rays", true}, measured.size,
                   operands(projected, dual, measured, weights), step)[0];
}

void step_volume(VectorSpace& space, Vector& volume, Vector& pull, Vector& change, const Flux& flux,
                 const Vec3& spacing, float step, int subsets) {
  space.run({variation_file, "step_volume", false, 1}, volume.size,
            operands(volume, pull, change, flux[0], flux[1], flux[2]), per_side(spacing), step,
            static_cast<float>(subsets));
}

double step_flux(VectorSpace& space, const Vector& volume, Flux& flux, const Vec3& spacing,
                 float step, float penalty) {
  return spacing.x * spacing.y * spacing.z *
         space.run({variation_file, "step_flux", true, 1}, volume.size,
                   operands(flux[0], flux[1], flux[2], volume), per_side(spacing), step,
                   penalty)[0];
}

}  // namespace conecl::ct
