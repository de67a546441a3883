// Slices and parts are stacked by what they state of their places, spacing and units.

#include <fmt/core.h>

#include <conecl/volume_io.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/program.hpp"

namespace conecl::test {
namespace {

/// Parts whose voxels hold their own heights.
struct PlacedParts : ScratchFolder {
  void add(int number, const Grid& grid, std::string_view ending = "mha") const {
    Volume part{grid, Pixels(PixelType::float32, grid.voxels())};
    for (std::size_t i = 0; i < grid.voxels(); ++i)
      part.voxels.as<float>()[i] = grid.position({0, 0, static_cast<double>(i)}).z;
    write_volume(*this / fmt::format("p_{}.{}", number, ending), part);
  }
  void add_slices(const std::vector<double>& heights, std::string_view ending = "mha") const {
    for (int number = 0; const double z : heights) add(number++, at(z), ending);
  }
  static Grid at(double z, int slices = 1) { return {{1, 1, slices}, {0.5, 0.5, 2}, {3, 4, z}}; }

  std::string refusal() const {
    return error_of([&] { read_volume(*this / "p_*"); });
  }
};

TEST_CASE("slices are put where they say that they lie") {
  for (const char* ending : {"mha", "tif", "ome.tif", "nii"}) {
    const PlacedParts parts;
    const auto read_back = [&](const std::vector<double>& heights, double step) {
      parts.add_slices(heights, ending);
      const Volume volume = read_volume(parts / "p_*");
      CHECK(volume.voxels.to_float() ==
            std::vector<float>{10, float(10 + step), float(10 + 2 * step)});
      CHECK(volume.grid == Grid{{1, 1, 3}, {0.5, 0.5, step}, {3, 4, 10}});
      return read_volume_info(parts / "p_*").warnings;
    };
    CHECK(read_back({10, 12, 14}, 2).empty());
    check_mentions(read_back({14, 12, 10}, 2).at(0), "not in the order");
    check_mentions(read_back({10, 14, 18}, 4).at(0), "spacing of 2 mm", "(0, 0, 4) mm");
  }
}

TEST_CASE("a missing, repeated or misplaced slice is refused, though the numbers run on") {
  const auto refusal = [](const std::vector<double>& heights) {
    const PlacedParts parts;
    parts.add_slices(heights);
    return parts.refusal();
  };
  check_mentions(refusal({0, 2, 4, 8}), "1 slices are missing", "p_2.mha", "p_3.mha");
  check_mentions(refusal({0, 2, 2, 4}), "overlap by 1");
  check_mentions(refusal({0, 2, 4.7, 6.7}), "p_2.mha", "even steps of 2 mm");
  CHECK(refusal({0, 0, 0}) == "no error");  // As programs save slices that they do not place.
}

TEST_CASE("parts of other voxels, axes or places are refused") {
  const PlacedParts parts;
  parts.add(0, PlacedParts::at(0, 2));
  const auto refusal = [&](const auto& change) {
    Grid grid = PlacedParts::at(4, 2);
    change(grid);
    parts.add(1, grid);
    return parts.refusal();
  };
  CHECK(refusal([](Grid&) {}) == "no error");
  check_mentions(refusal([](Grid& grid) { grid.spacing.y = 0.6; }), "0.5 and 0.6 mm along y");
  check_mentions(refusal([](Grid& grid) { grid.spacing.z = 3; }), "2 and 3 mm along z");
  check_mentions(refusal([](Grid& grid) { grid.axes[0].x = -1; }), "x axes");
  check_mentions(refusal([](Grid& grid) { grid.origin.x = 3.5; }), "(0.5, 0, 0) mm");
}

TEST_CASE("the records of parts must agree on the unit, and should on the rest") {
  const PlacedParts parts;
  parts.add_slices({0, 2});
  parts.write("p_0.mha.conecl.toml", "files = \"a\"\nair = 1000\n[record]\nseconds = 1\n");
  const auto join_with = [&](const std::string& keys) {
    parts.write("p_1.mha.conecl.toml", "files = \"b\"\nair = 1000.001\n" + keys + "[record]\n");
    return run_conecl(parts, "join 'p_*.mha' -o all.mha");
  };
  CHECK(join_with("").err.empty());
  check_mentions(join_with("window = \"hann\"\n").err, "warning", "window is not set in one");
  const Outcome unlike = join_with("water = 0.02\n");
  CHECK(unlike.status == 1);
  check_mentions(unlike.err, "p_0.mha is in 1/mm", "p_1.mha is in Hounsfield units");
  check_mentions(error_of([&] { read_volume(parts / "p_*.mha"); }), "Hounsfield units");
}

}  // namespace
}  // namespace conecl::test
