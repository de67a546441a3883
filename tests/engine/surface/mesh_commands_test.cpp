#include <fmt/core.h>

#include <conecl/image_io.hpp>
#include <conecl/mesh_io.hpp>
#include <conecl/segment_io.hpp>
#include <conecl/volume_io.hpp>
#include <nlohmann/json.hpp>
#include <numbers>

#include "tests/support/checks.hpp"
#include "tests/support/device.hpp"
#include "tests/support/meshes.hpp"
#include "tests/support/program.hpp"

namespace conecl::test {
namespace {

namespace fs = std::filesystem;

nlohmann::json result_of(const ScratchFolder& folder, const std::string& arguments) {
  const Outcome outcome = run_conecl(folder, arguments + " --json");
  REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
  return nlohmann::json::parse(outcome.out);
}

template <typename... Parts>
void check_refused(const ScratchFolder& folder, const std::string& arguments, int status,
                   const Parts&... parts) {
  const Outcome outcome = run_conecl(folder, arguments);
  CHECK_MESSAGE(outcome.status == status, arguments);
  check_mentions(outcome.err, parts...);
}

/// A radius of 10 mm at the level 1000.
Volume ball(PixelType type) {
  return sampled(
      {{50, 30, 26}, {0.5, 0.8, 1}},
      [](const Vec3& p) {
        return 1400 - 40 * norm(p - Vec3{12, 12, 12});
      },
      type);
}

template <typename T>
std::string bytes_of(std::span<const T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

TEST_CASE("an STL stays closed when smoothing or rounding puts vertices in one place") {
  const ScratchFolder folder;
  Volume volume = noise({10, 10, 10}, 5);
  write_volume(folder / "v.mha", volume);
  const Outcome outcome = run_conecl(
      folder, "mesh v.mha --level 3.5 --smooth 300 --smoothing laplacian --json -o m.stl");
  const auto said = nlohmann::json::parse(outcome.out);
  check_mentions(outcome.err, "collapsed onto others");
  CHECK(said.at("closed") == true);
  const Mesh welded = read_mesh(folder / "m.stl");
  CHECK(said.at("vertices") == welded.vertices.size());
  CHECK(measure(welded).closed);

  Mesh far = extract_surface(device(), volume, at_level(3.5)).mesh;
  for (Mesh::Point& vertex : far.vertices) {
    for (float& coordinate : vertex) coordinate += 8e6F;
  }
  write_mesh(folder / "far.stl", far);
  CHECK(read_mesh(folder / "far.stl").vertices.size() == far.vertices.size());
  CHECK(measure(read_mesh(folder / "far.stl")).closed);
}

}  // namespace

TEST_CASE("meshes come back from their files exactly") {
  const ScratchFolder folder;
  Mesh mesh = extract_surface(device(), noise({40, 30, 20}, 3), at_level(1)).mesh;
  for (int with_normals = 1; with_normals >= 0; --with_normals) {
    for (const char* name : {"m.obj", "m.PLY"}) {
      write_mesh(folder / name, mesh);
      CHECK(read_mesh(folder / name) == mesh);
    }
    mesh.normals.clear();
  }
  write_mesh(folder / "m.stl", mesh);
  const Mesh welded = read_mesh(folder / "m.stl");
  CHECK(fs::file_size(folder / "m.stl") == 84 + 50 * mesh.triangles.size());
  CHECK(welded.vertices.size() == mesh.vertices.size());
  CHECK(measure(welded).area == measure(mesh).area);
  CHECK(fault_of(welded) == "none");
}

TEST_CASE("a mesh file has its format's layout, and a binary one is refused when cut anywhere") {
  const ScratchFolder folder;
  const Mesh mesh{
      {{0, 0, 0}, {1.5, 0, 0}, {0, 2, 0}}, {{0, 0, 1}, {0, 0, 1}, {0, 0, 1}}, {{0, 1, 2}}};
  for (const char* name : {"t.obj", "t.stl", "t.ply"}) write_mesh(folder / name, mesh);
  check_mentions(read_file(folder / "t.obj"), "\nv 1.5 0 0\n", "\nvn 0 0 1\n",
                 "\nf 1//1 2//2 3//3\n");
  const std::array<float, 12> facet{0, 0, 1, 0, 0, 0, 1.5, 0, 0, 0, 2, 0};
  CHECK(read_file(folder / "t.stl").substr(84, 48) == bytes_of<float>(facet));
  for (const std::string name : {"t.stl", "t.ply"}) {
    const std::string whole = read_file(folder / name);
    for (std::size_t length = 0; length < whole.size(); ++length) {
      check_mentions(error_of([&] { read_mesh(folder.write(name, whole.substr(0, length))); }),
                     name);
    }
  }
  check_mentions(error_of([&] { read_mesh(folder.write("bad.obj", "v 0 0 0\nf 1 2 3\n")); }),
                 "line 2");
}

TEST_CASE("mesh gives the same surface from a format with a header, headed raw and bare raw") {
  const ScratchFolder folder;
  const Volume volume = ball(PixelType::uint16);
  const std::string voxels = bytes_of(volume.voxels.bytes());
  write_volume(folder / "ball.nrrd", volume);
  folder.write("bare.raw", voxels);
  folder.write("headed.raw", bytes_of<int>(volume.grid.size) +
                                 bytes_of<std::uint16_t>(std::array<std::uint16_t, 2>{0, 1400}) +
                                 voxels + bytes_of<double>(std::array{0.5, 0.8, 1.0}));
  const auto result = result_of(folder, "mesh ball.nrrd --level 1000 -o a.ply");
  CHECK(result["closed"] == true);
  CHECK(std::abs(result["volume"].get<double>() / (4000 * std::numbers::pi / 3) - 1) < 0.01);
  CHECK(result["triangles"] == read_mesh(folder / "a.ply").triangles.size());
  CHECK(result["vertices"] == read_mesh(folder / "a.ply").vertices.size());
  result_of(folder, "mesh headed.raw --level 1000 -o b.ply");
  result_of(folder,
            "mesh bare.raw --shape 50 30 26 --pixel-type uint16 --voxel 0.5 0.8 1 --level 1000 "
            "--memory 90K -o c.ply");
  CHECK(read_mesh(folder / "b.ply").triangles == read_mesh(folder / "a.ply").triangles);
  CHECK(largest_gap(read_mesh(folder / "b.ply").vertices, read_mesh(folder / "a.ply").vertices) <
        1e-5);
  CHECK(read_file(folder / "c.ply") == read_file(folder / "b.ply"));

  check_refused(folder, "mesh bare.raw -o x.stl", 1, "--shape");
  check_refused(folder, "mesh bare.raw --shape 50 30 25 --pixel-type uint16 -o x.stl", 1, "78000",
                "75000");
  check_refused(folder, "mesh bare.raw --shape 50 30 26 -o x.stl", 2, "--pixel-type");
  check_refused(folder, "mesh ball.nrrd --level 5000 -o x.stl", 1, "5000", "to 1400");
  check_refused(folder, "mesh ball.nrrd --normals centrall -o x.stl", 2, "'central'");
  check_refused(folder, "mesh ball.nrrd -o x.vtk", 1, ".stl");
  check_refused(folder, "mesh ball.nrrd --min-triangles 1000000 -o x.stl", 1, "nothing is left");
  CHECK_FALSE(fs::exists(folder / "x.stl"));
}

TEST_CASE("mesh undoes a file's scaling and runs every step, and preview draws the result") {
  const ScratchFolder folder;
  write_volume(folder / "ball.mha", ball(PixelType::float32), {PixelType::uint16, {{0, 2000}}});
  const auto result = result_of(
      folder, "mesh ball.mha --level 1000 --keep-largest 1 --smooth 3 --simplify 1000 -o a.obj");
  CHECK(result["triangles"] <= 1000);
  CHECK(result["removed_components"] == 0);
  CHECK(result["simplify_error"] > 0);
  CHECK(std::abs(result["area"].get<double>() / (400 * std::numbers::pi) - 1) < 0.02);
  for (const std::string source : {"a.obj", "ball.mha --level 1000"}) {
    REQUIRE(run_conecl(folder, "preview " + source + " --pixels 64 -o a.png").status == 0);
    const std::vector<float> pixels = read_image(folder / "a.png").pixels.to_float();
    CHECK(pixels.at(32 * 64 + 32) > pixels[0] + 100);
  }
}

TEST_CASE("reconstruct --mesh gives the mesh of its volume, in one slab or several") {
  const ScratchFolder folder;
  REQUIRE(run_conecl(folder, "simulate -o scan --columns 48 --rows 48 --views 36").status == 0);
  const std::string reconstruct = "reconstruct scan/scan.toml --size 48 48 160 ";
  for (const std::string memory : {"auto", "1500K"}) {
    CAPTURE(memory);
    const std::string within = fmt::format("{}--memory {}", reconstruct, memory);
    const auto both = result_of(folder, within + " -o v.mha --mesh both.ply");
    CHECK((both["slabs"] > 1) == (memory != "auto"));
    CHECK(both["mesh"]["closed"] == true);
    result_of(folder, "mesh v.mha -o later.ply");
    result_of(folder,
              fmt::format("{} --mesh alone.ply --level {}", within, both["mesh"]["level"].dump()));
    CHECK(read_file(folder / "both.ply") == read_file(folder / "later.ply"));
    CHECK(read_file(folder / "both.ply") == read_file(folder / "alone.ply"));
  }
  CHECK(run_conecl(folder, "preview scan/scan.toml --size 32 --surface --pixels 40 -o s.png")
            .status == 0);
  CHECK(read_image(folder / "s.png").columns == 40);
  check_refused(folder, reconstruct + "-o v.mha --level 0.01", 2, "--mesh");
}

TEST_CASE(
    "segment files are read in their usual spellings, and a malformed line is refused by number") {
  const ScratchFolder folder;
  const std::vector<Segment> expected{{{1, 2, 3}, {4, -5, 6}}, {{0, 0, 0}, {10, 0, 0}}};
  for (const char* text :
       {"# two\n1 2 3  4 -5 6\n\n0 0 0 10 0 0 # last",
        "\xEF\xBB\xBFx0,y0,z0,x1,y1,z1\r\n1,2,3,4,-5,6\r\n0,0,0,1e1,0.0,0\r\n"}) {
    CHECK(read_segments(folder.write("s.txt", text)) == expected);
  }
  for (const std::string line :
       {"1 2 3 4 5", "1 2 3 4 5 6 7", "1 2 3 4 5 6.5", "1 2 three 4 5 6", "1 2 3 4 5 nan",
        "1 2 3 4 5 99999999999", "1,5 2,5 3,5", "#N/A,2,3,4,5,6", "x0 x1 y0 y1 z0 z1"}) {
    check_mentions(
        error_of([&] { read_segments(folder.write("s.txt", "#\n\n" + line + "\n0 0 0 1 1 1\n")); }),
        "s.txt, line 3");
  }
  check_mentions(error_of([&] { read_segments(folder.write("s.txt", "# none\n")); }),
                 "no segments");
}

TEST_CASE("lines writes a volume or a list, with each voxel once") {
  const ScratchFolder folder;
  folder.write("s.txt", "2 1 0 0 1 0\n1 -4 0 1 9 0\n");
  const auto result = result_of(folder, "lines s.txt --size 3 3 2 -o v.mha");
  CHECK(result["voxels"] == 5);
  CHECK(result["clipped"] == 1);
  CHECK(read_volume(folder / "v.mha").voxels.to_float() ==
        std::vector<float>{0, 1, 0, 1, 1, 1, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0});
  CHECK(result_of(folder, "lines s.txt --size 3 -o v.csv")["voxels"] == 5);
  CHECK(read_file(folder / "v.csv") == "2,1,0\n1,1,0\n0,1,0\n1,0,0\n1,2,0\n");
  check_refused(folder, "lines s.txt --size 3 -o s.txt", 1, "overwrite");
  check_refused(folder, "lines s.txt --size 0 -o v.mha", 2, "--size");
}

TEST_CASE("the benchmarks agree with their serial versions") {
  const ScratchFolder folder;
  CHECK(result_of(folder, "bench mesh --workload gyroid --size 32 --repeats 1")["triangles"] >
        5000);
  const double distance =
      result_of(folder, "bench lines --segments 200 --size 50 --repeats 1")["largest_distance"];
  CHECK(distance > 0.5);
  CHECK(distance < 1);
}

}  // namespace conecl::test
