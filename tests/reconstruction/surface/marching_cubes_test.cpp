#include <algorithm>
#include <numbers>

#include "reconstruction/surface/plain_marching_cubes.hpp"
#include "reconstruction/surface/slab_mesher.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/device.hpp"
#include "tests/support/meshes.hpp"

namespace conecl::test {
namespace {

constexpr double pi = std::numbers::pi;

void check_against_plain(const Device& device, const Volume& volume, double level) {
  const Mesh mesh = extract_surface(device, volume, at_level(level)).mesh;
  const Mesh plain =
      reference::PlainMarchingCubes(volume.voxels.to_float(), volume.grid, level).run();
  CHECK(mesh.triangles == plain.triangles);
  CHECK(largest_gap(mesh.vertices, plain.vertices) < 1e-4);
  CHECK(largest_gap(mesh.normals, plain.normals) < 1e-3);
  CHECK(fault_of(mesh) == "none");
}

struct MeshLimits {
  std::uint64_t piece_bytes = 0;
  std::uint64_t indices = surface::MeshTarget().indices;
};

Surface in_slabs(const Device& device, const Volume& volume, const SurfaceOptions& options,
                 int thickness, const MeshLimits& limits) {
  const Grid& grid = volume.grid;
  surface::MeshGatherer gatherer(grid, options.level.value, options, {.indices = limits.indices});
  surface::SlabMesher mesher(device.runtime(), grid, PixelType::float32, options.level.value,
                             options, gatherer);
  mesher.begin({0, grid.size[2]}, limits.piece_bytes);
  for (int first = 0; first < grid.size[2]; first += thickness) {
    const int count = std::min(thickness, grid.size[2] - first);
    const auto slab =
        volume.voxels.as<float>().subspan(first * grid.slice_voxels(), count * grid.slice_voxels());
    mesher.add({device.runtime().upload(std::vector(slab.begin(), slab.end())), {first, count}});
  }
  mesher.end();
  return gatherer.finish({});
}

/// Every pair of cells that share a face across `axis`, with empty voxels between the pairs.
Volume all_pairs_of_cases(int axis) {
  Grid grid{{48, 48, 48}};
  grid.size[axis] = 64;
  return sampled(grid, [&](const Vec3& p) {
    const auto along = static_cast<int>(p[axis]);
    const auto u = static_cast<int>(p[(axis + 1) % 3]);
    const auto v = static_cast<int>(p[(axis + 2) % 3]);
    if (along % 4 == 3 || u % 3 == 2 || v % 3 == 2) return 0;
    const int pair = along / 4 * 256 + u / 3 * 16 + v / 3;
    return pair >> (along % 4 * 4 + u % 3 * 2 + v % 3) & 1;
  });
}

Vec3 centroid(const Mesh& mesh) {
  Vec3 moment;
  double volume = 0;
  for (const Mesh::Triangle& t : mesh.triangles) {
    const Vec3 a = surface::to_vec3(mesh.vertices[t[0]]), b = surface::to_vec3(mesh.vertices[t[1]]),
               c = surface::to_vec3(mesh.vertices[t[2]]);
    moment = moment + dot(a, cross(b, c)) / 4 * (a + b + c);
    volume += dot(a, cross(b, c));
  }
  return moment / volume;
}

}  // namespace

TEST_SUITE("small") {
  TEST_CASE("a tiny volume is meshed as the plain version does it, in one piece or in slabs") {
    const Volume volume = noise({19, 3, 5}, 4);
    check_against_plain(cpu_and_weak_gpu()[0], volume, 1.25);
    check_against_plain(cpu_and_weak_gpu()[1], volume, 1.25);
    const SurfaceOptions options{
        .level = {Level::Kind::absolute, 1}, .normals = NormalMethod::regression, .open = true};
    CHECK(in_slabs(cpu_and_weak_gpu()[0], volume, options, 2, {100}).mesh ==
          extract_surface(cpu_and_weak_gpu()[0], volume, options).mesh);
  }
}

TEST_CASE("every width about a word's end gives the plain version's mesh") {
  for (const Device& device : cpu_and_weak_gpu()) {
    for (const auto size : {std::array{1, 1, 9},
                            {2, 7, 1},
                            {31, 5, 3},
                            {32, 4, 4},
                            {33, 1, 6},
                            {63, 3, 3},
                            {64, 6, 5},
                            {65, 70, 4},
                            {200, 131, 3}}) {
      CAPTURE(size[0]);
      check_against_plain(device, noise(size, 1000), 500.25);
    }
  }
}

TEST_CASE("a checkerboard, which fills every count and queue, is meshed with groups of any size") {
  const Volume volume =
      sampled({{127, 130, 2}}, [](const Vec3& p) { return std::fmod(p.x + p.y + p.z, 2); });
  const Device weak = device_as_if([](DeviceInfo& info) {
    info = cpu_and_weak_gpu()[1].info();
    info.max_group_size = 64;
  });
  for (const Device& device : {cpu_and_weak_gpu()[0], cpu_and_weak_gpu()[1], weak})
    check_against_plain(device, volume, 0.5);
}

TEST_CASE("integer voxels are meshed as their values") {
  check_against_plain(device(), noise({37, 9, 6}, 256, PixelType::uint8), 130.5);
  check_against_plain(device(), noise({48, 9, 6}, 65536, PixelType::uint16), 40000);
  Volume with_sign = noise({21, 9, 6}, 2000, PixelType::int16);
  for (std::int16_t& voxel : with_sign.voxels.as<std::int16_t>()) voxel -= 1500;
  check_against_plain(device(), with_sign, -700.5);
}

TEST_CASE("all 256 cases beside all their neighbours are closed, with no face twice") {
  for (int axis = 0; axis < 3; ++axis) {
    const Volume volume = all_pairs_of_cases(axis);
    // At 0.5 every ambiguous face is tied; at 0 the level is the value of every voxel outside.
    for (const double level : {0.5, 0.0}) {
      CHECK(fault_of(extract_surface(device(), volume, at_level(level)).mesh) == "none");
    }
  }
}

TEST_CASE(
    "a level equal to voxel values survives welding, also with fine voxels far from the origin") {
  Volume volume = noise({23, 18, 11}, 3);
  CHECK(fault_of(extract_surface(device(), volume, at_level(1)).mesh) == "none");
  volume.grid.spacing = {0.002, 0.002, 0.003};
  volume.grid.origin = {300, -500, 120};
  CHECK(fault_of(extract_surface(device(), volume, at_level(1)).mesh) == "none");
  volume.grid.origin.x = 1e6;
  check_mentions(error_of([&] { extract_surface(device(), volume, at_level(1)); }), "too far",
                 "origin");
}

TEST_CASE(
    "a sphere has its volume and area, and every method's normals point away from its centre") {
  const Volume volume =
      sampled(Grid::centred({45, 47, 50}, {1, 1, 1}), [](const Vec3& p) { return 20 - norm(p); });
  for (const auto& [method, tolerance] : {std::pair{NormalMethod::central, 0.002},
                                          {NormalMethod::intermediate, 0.04},
                                          {NormalMethod::regression, 0.002}}) {
    SurfaceOptions options = at_level(0);
    options.normals = method;
    const Mesh mesh = extract_surface(device(), volume, options).mesh;
    CHECK(std::abs(measure(mesh).volume / (4 * pi / 3 * 8000) - 1) < 0.005);
    CHECK(std::abs(measure(mesh).area / (4 * pi * 400) - 1) < 0.005);
    std::vector<Mesh::Point> radial;
    for (const Mesh::Point& vertex : mesh.vertices)
      radial.push_back(surface::to_point(unit(surface::to_vec3(vertex))));
    CHECK(largest_gap(mesh.normals, radial) < tolerance);
  }
}

TEST_CASE("each method of normals uses its own neighbours") {
  // A ramp along z, and one raised voxel near the edge from (2, 2, 1) to (2, 2, 2), which is cut
  // halfway.
  const auto tilt = [](NormalMethod method, const Vec3& raised) {
    const Volume volume =
        sampled({{5, 5, 5}}, [&](const Vec3& p) { return -p.z + (p == raised ? 0.25 : 0); });
    const Mesh mesh =
        extract_surface(device(), volume, {{Level::Kind::absolute, -1.5}, method}).mesh;
    const auto place =
        std::ranges::find(mesh.vertices, Mesh::Point{2, 2, 1.5F}) - mesh.vertices.begin();
    return mesh.normals.at(place)[0] / mesh.normals.at(place)[2];
  };
  CHECK(tilt(NormalMethod::central, {3, 2, 1}) == doctest::Approx(-0.0625));
  CHECK(tilt(NormalMethod::central, {3, 3, 1}) == 0);
  CHECK(tilt(NormalMethod::intermediate, {3, 2, 1}) == doctest::Approx(-0.125));
  CHECK(tilt(NormalMethod::intermediate, {1, 2, 1}) == 0);
  // The weights of one side add up to 13/3. The voxel has 1/2 at one end and 1/3 at the other.
  CHECK(tilt(NormalMethod::regression, {3, 3, 1}) ==
        doctest::Approx(-(0.25 * 5 / 12) / (26.0 / 3 + 0.25 / 6)));
}

TEST_CASE(
    "origin, unequal spacing and a mirrored direction give the right centroid and a positive "
    "volume") {
  const Grid grid{
      {50, 36, 30}, {0.5, 0.75, 1}, {100, -40, 7}, {{{0.6, 0.8, 0}, {0.8, -0.6, 0}, {0, 0, 1}}}};
  const Vec3 centre = grid.position({23, 18.5, 14});
  const Volume volume = sampled(grid, [&](const Vec3& p) { return 10 - norm(p - centre); });
  for (const bool invert : {false, true}) {
    const double sign = invert ? -1 : 1;
    const Mesh mesh =
        extract_surface(device(), volume, {.level = at_level(0).level, .invert = invert}).mesh;
    CHECK(norm(centroid(mesh) - centre) < 0.005);
    CHECK(std::abs(sign * measure(mesh).volume / (4 * pi / 3 * 1000) - 1) < 0.005);
    std::vector<Mesh::Point> radial;
    for (const Mesh::Point& vertex : mesh.vertices)
      radial.push_back(surface::to_point(sign * unit(surface::to_vec3(vertex) - centre)));
    CHECK(largest_gap(mesh.normals, radial) < 0.005);
  }
}

TEST_CASE("an open surface is the capped one without the triangles beyond the outermost voxels") {
  for (const Device& device : cpu_and_weak_gpu()) {
    for (const int columns : {2, 32, 64, 65}) {
      const Volume volume = noise({columns, 6, 5}, 3);
      const Vec3 last = volume.grid.position({columns - 1.0, 5, 4});
      Mesh expected = extract_surface(device, volume, at_level(1)).mesh;
      std::erase_if(expected.triangles, [&](const Mesh::Triangle& triangle) {
        return std::ranges::any_of(triangle, [&](std::uint32_t vertex) {
          const Vec3 low = surface::to_vec3(expected.vertices[vertex]) - volume.grid.origin;
          const Vec3 high = last - surface::to_vec3(expected.vertices[vertex]);
          return std::min({low.x, low.y, low.z, high.x, high.y, high.z}) < -0.1;
        });
      });
      surface::drop_unused_vertices(expected);
      const Mesh open =
          extract_surface(device, volume, {.level = at_level(1).level, .open = true}).mesh;
      CHECK(open == expected);
      CHECK(fault_of(open, true) == "none");
      CHECK_FALSE(measure(open).closed);
    }
  }
}

TEST_CASE("slabs of any thickness give the one-pass mesh, bit for bit") {
  const Volume volume = noise({35, 9, 13}, 100);
  for (const Device& device : cpu_and_weak_gpu()) {
    for (const SurfaceOptions& options :
         {at_level(50), {at_level(50).level, NormalMethod::regression, false, true}}) {
      const Mesh whole = extract_surface(device, volume, options).mesh;
      for (const int thickness : {1, 2, 3, 4, 5, 12}) {
        CAPTURE(thickness);
        CHECK(in_slabs(device, volume, options, thickness, {50'000}).mesh == whole);
      }
    }
  }
}

TEST_CASE("a memory limit cuts the volume into slabs and changes neither level nor mesh") {
  const Volume volume = sampled({{70, 60, 50}}, [](const Vec3& p) {
    return std::sin(p.x / 3) + std::cos(p.y / 4) + p.z * p.z / 500;
  });
  for (const Device& device : cpu_and_weak_gpu()) {
    const Surface whole = extract_surface(device, volume);
    const Surface cut = extract_surface(device, volume, {.memory = 600'000});
    CHECK(whole.slabs == 1);
    CHECK(cut.slabs > 3);
    CHECK(cut.level == whole.level);
    CHECK(cut.mesh == whole.mesh);
  }
  check_mentions(error_of([&] { extract_surface(device(), volume, {.memory = 20'000}); }),
                 "70 x 60", "too little");
}

TEST_CASE("NaN counts as outside and is counted once, whatever the slabs") {
  Volume volume = noise({21, 8, 9}, 1000);
  const std::span voxels = volume.voxels.as<float>();
  for (std::size_t i = 0; i < voxels.size(); i += 7) voxels[i] = NAN;
  voxels[100] = INFINITY;
  voxels[200] = -INFINITY;
  for (const Device& device : cpu_and_weak_gpu()) {
    check_against_plain(device, volume, 300.25);
    CHECK(in_slabs(device, volume, at_level(300), 2, {1 << 20}).nan_voxels == 216);
  }
  std::string warning;
  extract_surface(device(), volume, {},
                  {.on_warning = [&](const std::string& text) { warning = text; }});
  check_mentions(warning, "216 voxels are NaN");
}

TEST_CASE("a mesh past the limit of its indices is refused with its whole size") {
  const Volume volume = noise({20, 20, 20}, 2);
  const std::size_t triangles =
      extract_surface(device(), volume, at_level(0.5)).mesh.triangles.size();
  CHECK(in_slabs(device(), volume, at_level(0.5), 6, {1 << 20, 3 * triangles})
            .mesh.triangles.size() == triangles);
  check_mentions(error_of([&] {
                   in_slabs(device(), volume, at_level(0.5), 6, {1 << 20, triangles});
                 }),
                 "32-bit indices", std::to_string(triangles) + " triangles");
}

TEST_CASE("working memory is under a third of a byte a voxel") {
  const Grid grid{{512, 512, 512}};
  for (const Device& device : cpu_and_weak_gpu()) {
    CHECK(surface::SlabMesher::working_memory(device.info(), grid, PixelType::float32, 512) <
          grid.voxels() / 3);
  }
}

}  // namespace conecl::test
