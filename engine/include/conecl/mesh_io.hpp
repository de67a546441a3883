#pragma once

#include <conecl/mesh.hpp>
#include <filesystem>

namespace conecl {

/// Whether the extension is .obj, .stl or .ply.
bool is_mesh_path(const std::filesystem::path& path);

/// Writes OBJ, binary STL or binary PLY, by the extension. The file appears only when whole.
void write_mesh(const std::filesystem::path& path, const Mesh& mesh);

/// Reads what write_mesh writes; docs/formats.md says what else. STL's vertices are welded by
/// position.
Mesh read_mesh(const std::filesystem::path& path);

}  // namespace conecl
