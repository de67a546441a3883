#include <algorithm>
#include <conecl/mesh_io.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/meshes.hpp"
#include "tests/support/program.hpp"

namespace conecl::test {
namespace {

/// As a reader of the STL file sees it, welded by position.
Mesh printed(const std::string& command, const std::string& input, const std::string& flags) {
  const ScratchFolder folder;
  const Outcome outcome =
      run_conecl(folder, command + " '" + data_path(input).string() + "' " + flags + " part.stl");
  REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
  return read_mesh(folder / "part.stl");
}

}  // namespace

TEST_CASE("both heads are closed at levels that voxels have, and stay so when simplified") {
  // The volumes are those of VTK's Flying Edges on the same data, with a border of zeros.
  for (const auto& [name, level, volume] : {std::tuple{"volumes/head.mha", "500", 2.245e+06},
                                            {"volumes/HeadMRVolume.mhd", "50", 1.685e+06}}) {
    for (const std::string steps : {"", " --smooth 5 --simplify 8000"}) {
      const Mesh mesh = printed("mesh", name, std::string("--level ") + level + steps + " -o");
      CHECK(fault_of(mesh) == "none");
      CHECK(std::abs(measure(mesh).volume / volume - 1) < 0.02);
    }
  }
}

TEST_CASE("the measured cylinder goes from projections to a closed mesh of its radius") {
  const Mesh mesh = printed("reconstruct", "cylinder/scan.toml",
                            "--size 96 --level 0.013 --keep-largest 1 --mesh");
  CHECK(fault_of(mesh) == "none");
  CHECK(measure(mesh).volume > 0);
  const auto on_wall = std::ranges::count_if(mesh.vertices, [](const Mesh::Point& p) {
    return std::abs(std::hypot(p[0], p[1]) - 26) < 2.5;
  });
  // The rest are on its infill and its holder.
  CHECK(on_wall > std::ssize(mesh.vertices) / 3);
}

}  // namespace conecl::test
