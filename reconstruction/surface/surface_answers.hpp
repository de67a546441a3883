#pragma once

#include <conecl/surface.hpp>

#include "host/opencl/known_answer.hpp"

namespace conecl::surface {

ocl::KnownAnswer marching_answer(Runtime& runtime, PixelType type, NormalMethod normals);
/// `kind` is not absolute.
ocl::KnownAnswer level_answer(Runtime& runtime, PixelType type, Level::Kind kind);
ocl::KnownAnswer smoothing_answer(const Device& device);

/// A number for each triangle, from its area, vertices and normals; none for a broken mesh. They
/// are sorted, as triangles may come in any order.
std::vector<double> triangle_checksums(const Mesh& mesh);

}  // namespace conecl::surface
