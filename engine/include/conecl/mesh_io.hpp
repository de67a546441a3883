#pragma once

#include <conecl/export.hpp>
#include <conecl/mesh.hpp>
#include <filesystem>

namespace conecl {

/// Whether the extension is .obj, .stl or .ply.
CONECL_API bool is_mesh_path(const std::filesystem::path& path);

/// Writes OBJ, binary STL or binary PLY, by the extension. The file appears only when whole.
/// STL has no indices, so there any vertices of a closed mesh that coincide are set slightly apart.
CONECL_API void write_mesh(const std::filesystem::path& path, const Mesh& mesh,
                           const Observer& observer = {});

/// Reads what write_mesh writes; docs/formats.md says what else. STL's vertices are welded by
/// position.
CONECL_API Mesh read_mesh(const std::filesystem::path& path);

}  // namespace conecl
