// Long steps hear their observer before they end, so that it can cancel them.

#include <conecl/lines.hpp>
#include <conecl/mesh_io.hpp>
#include <conecl/volume_io.hpp>
#include <future>

#include "host/threads/heartbeat.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/device.hpp"
#include "tests/support/files.hpp"
#include "tests/support/meshes.hpp"

namespace conecl::test {
namespace {

struct Cancelled {};

/// Cancels at a report after the first `spared`, but only while there is work left.
Observer cancelling(int spared = 0) {
  return {.on_progress = [spared](double share) mutable {
    if (spared-- <= 0 && share < 1) throw Cancelled();
  }};
}

TEST_CASE("a heartbeat repeats the latest progress to the innermost observer that takes any") {
  std::vector<double> shares;
  const Observer listening{.on_progress = [&](double share) { shares.push_back(share); }}, deaf;
  {
    const Heartbeat outer(listening);
    outer.observer().progress(0.25);
    const Heartbeat inner(deaf);
    heartbeat();
  }
  CHECK(shares == std::vector{0.25, 0.25});
  CHECK_FALSE(Heartbeat::is_heard());
}

TEST_CASE("work that cannot be stopped is left behind") {
  const Observer observer = cancelling();
  const Heartbeat beating(observer);
  std::promise<void> release;
  CHECK_THROWS_AS(run_abandonably([released = release.get_future().share()] { released.wait(); }),
                  Cancelled);
  release.set_value();
}

TEST_CASE("a large median is cancelled within its one slab, and within a picture") {
  // Either would take minutes.
  const FilterChain median("median:size=41");
  CHECK_THROWS_AS(filter(device(), noise({128, 128, 128}, 1000), median, {}, cancelling(1)),
                  Cancelled);
  const Volume slice = noise({1024, 1024, 1}, 1000);
  const ImageView picture{slice.voxels.bytes().data(), {1024, 1024, 1, PixelType::float32}};
  CHECK_THROWS_AS(filter(device(), picture, FilterChain("median:size=255"), cancelling()),
                  Cancelled);
}

TEST_CASE("the steps of a mesh are cancelled, and leave it and its file as they were") {
  const Mesh original = extract_surface(device(), noise({8, 8, 8}, 2), at_level(0.5)).mesh;
  Mesh mesh = original;
  CHECK_THROWS_AS(smooth(device(), mesh, {.iterations = 1'000'000'000}, cancelling(3)), Cancelled);
  CHECK_THROWS_AS(simplify(mesh, {.triangles = 10}, cancelling()), Cancelled);
  CHECK_THROWS_AS(remove_small_components(mesh, {.keep_largest = 1}, cancelling()), Cancelled);
  CHECK(mesh == original);
  const ScratchFolder folder;
  CHECK_THROWS_AS(write_mesh(folder / "m.obj", mesh, cancelling()), Cancelled);
  CHECK(is_empty(folder.path()));
}

TEST_CASE("every band of a rendering is cancelled") {
  // A million triangles that each fill half the picture would take hours.
  const Mesh mesh{{{0, 0, 0}, {1, 0, 0}, {0, 0, 1}},
                  {{0, -1, 0}, {0, -1, 0}, {0, -1, 0}},
                  std::vector(1'000'000, Mesh::Triangle{0, 1, 2})};
  const Observer observer = cancelling(2);
  const Heartbeat beating(observer);
  CHECK_THROWS_AS(render(mesh, {.size = 256}), Cancelled);
}

TEST_CASE("lines and writing are cancelled") {
  const std::vector<Segment> segments{{{0, 0, 0}, {3, 3, 3}}};
  CHECK_THROWS_AS(voxelise(device(), segments, {{4, 4, 4}}, {}, cancelling()), Cancelled);
  CHECK_THROWS_AS(trace_chains(device(), segments, {{4, 4, 4}}, {}, cancelling()), Cancelled);
  const ScratchFolder folder;
  const Volume zeros{{{2048, 2048, 2}}, Pixels(PixelType::float32, std::size_t{2048} * 2048 * 2)};
  CHECK_THROWS_AS(write_volume(folder / "v.npy", zeros, {}, cancelling(1)), Cancelled);
  CHECK(is_empty(folder.path()));
}

}  // namespace
}  // namespace conecl::test
