#pragma once

#include <memory>

#include "host/base/paths.hpp"
#include "host/files/scratch_file.hpp"
#include "reconstruction/surface/mesh_piece.hpp"

namespace conecl::io {

/// A mesh as its writers take it: piece by piece, in any number of passes.
struct MeshParts {
  /// Gets the members of a MeshPiece.
  using Visit = std::function<void(const Mesh&, std::size_t borrowed, std::uint32_t first_vertex)>;

  std::size_t vertices = 0;
  std::size_t triangles = 0;
  bool with_normals = false;
  std::function<void(const Visit&)> for_each;
};

/// The mesh must outlive them.
inline MeshParts parts_of(const Mesh& mesh) {
  return {mesh.vertices.size(), mesh.triangles.size(), !mesh.normals.empty(),
          [&mesh](const MeshParts::Visit& visit) { visit(mesh, 0, 0); }};
}

/// Keeps the pieces of a mesh until all are made, since its file starts with their counts.
class MeshSpool {
 public:
  /// Pieces beyond `memory` bytes go to a scratch file in `folder`.
  MeshSpool(fs::path folder, std::uint64_t memory) : folder_(std::move(folder)), room_(memory) {}

  void add(surface::MeshPiece piece);

  /// The spool must outlive them.
  MeshParts parts() const;
  std::uint64_t bytes_on_disk() const { return bytes_on_disk_; }

 private:
  struct Entry {
    surface::MeshPiece piece;  ///< Without its mesh, if that is on disk.
    std::size_t vertices = 0;
    std::size_t triangles = 0;
    std::optional<std::uint64_t> offset;
  };

  Mesh load(const Entry& entry, std::uint64_t offset) const;

  fs::path folder_;
  std::uint64_t room_;
  bool with_normals_ = false;
  std::vector<Entry> entries_;
  std::unique_ptr<ScratchFile> file_;
  std::uint64_t bytes_on_disk_ = 0;
};

/// Writes as write_mesh does.
void write_mesh(const fs::path& path, const MeshParts& mesh);

}  // namespace conecl::io
