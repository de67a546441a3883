#pragma once

#include <conecl/vec3.hpp>

#include "host/memory/vector_space.hpp"
#include "host/opencl/known_answer.hpp"

namespace conecl::ct {

using ocl::Vector;
using ocl::VectorSpace;

// The kernels of least_squares.cl, which says what each does. The first vector sets the size.

/// y = of_y y + of_x x + constant. Returns the sum of its squares.
double combine(VectorSpace& space, Vector& y, float of_y, const Vector& x, float of_x,
               float constant = 0);
/// Returns the step, or 0 if there is no change.
double search_line(VectorSpace& space, const Vector& residual, const Vector& change,
                   const Vector& taper);
double step_residual(VectorSpace& space, Vector& residual, Vector& change, const Vector& taper,
                     float step);
double weigh_residual(VectorSpace& space, const Vector& measured, Vector& projected,
                      const Vector& weights);
void add_ratio(VectorSpace& space, Vector& y, const Vector& above, const Vector& below,
               float floor);
void keep_larger(VectorSpace& space, Vector& y, const Vector& x);

// Those of variation.cl.

using Flux = std::array<Vector, 3>;

double step_rays(VectorSpace& space, const Vector& measured, Vector& projected, Vector& dual,
                 const Vector& weights, float step);
void step_volume(VectorSpace& space, Vector& volume, Vector& pull, Vector& change, const Flux& flux,
                 const Vec3& spacing, float step, int subsets);
/// Returns the volume's total variation.
double step_flux(VectorSpace& space, const Vector& volume, Flux& flux, const Vec3& spacing,
                 float step, float penalty);

ocl::KnownAnswer least_squares_answer(Runtime& runtime);
ocl::KnownAnswer variation_answer(Runtime& runtime);

}  // namespace conecl::ct
