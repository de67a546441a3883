#include <random>

#include "engine/diagnostics/reference/fdk_reference.hpp"
#include "host/opencl/kernel_log.hpp"
#include "reconstruction/ct/projectors/backprojection_answer.hpp"
#include "reconstruction/ct/projectors/backprojector.hpp"
#include "reconstruction/ct/projectors/kernel_race.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/device.hpp"
#include "tests/support/scans.hpp"

namespace conecl::test {
namespace {

// A detector that the volume overhangs on every side, with each view tilted by up to `tilt`.
struct Case {
  Grid grid;
  TestScan scan;
  std::vector<ProjectionMatrix> matrices;
  ct::VoxelGeometry geometry;

  Case(const std::array<int, 3>& size, double pixels_a_voxel, double tilt, int views,
       bool upside_down = false)
      : grid(Grid::centred(size, {1, 1.1, 0.9}, {0.7, -1.3, 0.4})) {
    const double pixel = 2 / pixels_a_voxel;
    const auto pixels = [&](int voxels) {
      return static_cast<int>(0.8 * voxels * pixels_a_voxel) + 2;
    };
    scan =
        noise_scan(make_geometry({200, 400, {pixel, pixel}, even_angles(views, 200, 3), 0.3, -0.6},
                                 pixels(size[0]), pixels(size[2])));
    geometry = {size, scan.geometry.columns, scan.geometry.rows};
    std::mt19937 random(3);
    for (const View& view : scan.geometry.views) {
      ProjectionMatrix& m = matrices.emplace_back(projection_matrix(scan.geometry, view));
      const double lean_x = tilt * (random() / 2147483648.0 - 1);
      const double lean_y = tilt * (random() / 2147483648.0 - 1);
      for (std::size_t row = 0; row < 12; row += 4)
        m[row + 2] += lean_x * m[row] + lean_y * m[row + 1];
      for (std::size_t row = 0; upside_down && row < 12; row += 4) m[row + 2] = -m[row + 2];
      geometry.views.push_back(ct::voxel_matrix(m, grid));
    }
  }
};

ct::KernelShape shape_of(const Device& on, const ct::LaunchSettings& settings,
                         const ct::VoxelGeometry& geometry) {
  std::string obstacle;
  const auto shape = ct::fit_kernel(on.info(), settings, geometry, obstacle);
  REQUIRE_MESSAGE(shape.has_value(), obstacle);
  return shape.value();
}

// In two batches, into a buffer of NaN with a canary at its end.
void check_kernel(const Case& job, const ct::LaunchSettings& settings, bool truncate = false,
                  const Device& on = device()) {
  CAPTURE(describe(settings));
  ocl::Runtime& runtime = on.runtime();
  slabs::StageClock clock;
  const Geometry& detector = job.scan.geometry;
  ct::Backprojector backprojector(runtime, shape_of(on, settings, job.geometry), job.geometry,
                                  {0, detector.rows}, clock);
  std::vector<float> voxels(job.grid.voxels(), std::nanf(""));
  voxels.push_back(42);
  ct::DeviceSlab slab{runtime.upload(voxels), {0, job.grid.size[2]}};
  const int views = static_cast<int>(job.matrices.size());
  for (const Range part : {Range{0, views - 1}, Range{views - 1, 1}}) {
    const ct::ViewBatch batch{backprojector.make_views(part.count),
                              backprojector.upload_matrices(
                                  std::span(job.geometry.views).subspan(part.first, part.count)),
                              part.count};
    const auto first =
        job.scan.pixels.begin() + std::ptrdiff_t{part.first} * detector.columns * detector.rows;
    backprojector.arrange(runtime.upload(std::vector(first, job.scan.pixels.end())), {}, part.count,
                          batch.views, 0);
    backprojector.add(batch, slab);
    if (truncate) backprojector.add_truncated_border(batch, slab);
  }
  voxels = runtime.download<float>(slab.voxels, voxels.size());
  CHECK(voxels.back() == 42);
  voxels.pop_back();
  const auto exact = reference::backproject(job.scan.pixels, detector.columns, detector.rows,
                                            job.matrices, job.grid, truncate);
  CHECK(relative_rms(voxels, exact) < (settings.uses_texture() ? 1e-3 : 2e-5));
  // A sound kernel must pass its known answer with room to spare. A simulator has no time for it.
  if (on.info().platform == "Oclgrind") return;
  const ocl::KnownAnswer answer =
      ct::backprojection_answer(runtime, shape_of(on, settings, job.geometry),
                                truncate ? ct::Border::truncate : ct::Border::floor);
  CHECK(answer.error() < answer.limit / 2);
}

std::vector<ct::LaunchSettings> every_kernel(int run) {
  std::vector<ct::LaunchSettings> all{
      {.kernel = Kernel::coalesced, .group_x = 8, .group_y = 2, .run = 4},
      {.kernel = Kernel::cpu, .group_x = 16, .group_y = 2, .run = 16},
      {.kernel = Kernel::cpu, .group_x = 16, .group_y = 2, .run = 16, .pairs = 1},
      {.kernel = Kernel::texture, .group_x = 8, .group_y = 4, .run = run},
      {.kernel = Kernel::local, .group_x = 8, .group_y = 8, .run = run, .pairs = 1},
      {.kernel = Kernel::hybrid, .group_x = 16, .group_y = 4, .run = run, .texture_eighths = 3}};
  if (device().info().nvidia_generation >= 8) {
    all.push_back({.kernel = Kernel::local,
                   .group_x = 16,
                   .group_y = 8,
                   .run = run,
                   .direct_copy = 1,
                   .registers = 64});
  }
  if (!device().info().images) std::erase_if(all, std::mem_fn(&ct::LaunchSettings::uses_texture));
  return all;
}

TEST_CASE("every kernel equals the reference" * doctest::test_suite("small")) {
  for (const double tilt : {0.0, 0.003}) {
    CAPTURE(tilt);
    const Case job({19, 11, 18}, 1.3, tilt, 7);
    CHECK(ct::classify(job.geometry).upright == (tilt == 0));
    for (const ct::LaunchSettings& settings : every_kernel(8)) check_kernel(job, settings);
  }
}

TEST_CASE("RabbitCT's first border rule, in every layout" * doctest::test_suite("small")) {
  const Case job({19, 11, 18}, 1.3, 0.003, 7);
  for (const int layout : {0, 1, 2}) check_kernel(job, every_kernel(8)[layout], true);
}

// The step from voxel to voxel is 0.9 of `pixels_a_voxel` on the axis, and a seventh more or less
// at the corners, so these cross the limit of every length of stretch, on both sides of one row.
TEST_CASE("upright voxels about a row apart share rows, whichever way the rows run") {
  ct::LaunchSettings settings{.kernel = Kernel::local, .group_x = 8, .group_y = 4, .run = 32};
  settings.direct_copy = device().info().nvidia_generation >= 8 ? 1 : 0;
  for (const double pixels_a_voxel : {0.8, 1.1, 1.45}) {
    CAPTURE(pixels_a_voxel);
    const bool upside_down = pixels_a_voxel != 1.1;
    const Case job({45, 35, 37}, pixels_a_voxel, 0, 9, upside_down);
    CHECK(shape_of(device(), settings, job.geometry).row_step == (upside_down ? 1 : -1));
    check_kernel(job, settings);
  }
  for (const Case& job :
       {Case({9, 9, 9}, 0.5, 0, 3), Case({9, 9, 9}, 2, 0, 3), Case({9, 9, 9}, 1.1, 0.003, 3)}) {
    CHECK(shape_of(device(), settings, job.geometry).row_step == 0);
  }
}

TEST_CASE("steep tilts take no shortcut along z") {
  const Case job({37, 21, 35}, 1.7, 0.5, 9);
  for (const ct::LaunchSettings& settings : every_kernel(8)) {
    CHECK(shape_of(device(), settings, job.geometry).segment == 1);
    check_kernel(job, settings);
  }
}

TEST_CASE("the CPU kernels, for every width of window and of vector") {
  const Device portable = device_as_if([](DeviceInfo& info) { info.float_lanes = 4; });
  for (const double pixels_a_voxel : {0.3, 3.0, 7.0, 7.8, 11.0}) {
    CAPTURE(pixels_a_voxel);
    for (const double tilt : {0.0, 0.003}) {
      const Case job({21, 9, 37}, pixels_a_voxel, tilt, 5);
      ct::LaunchSettings settings = every_kernel(8)[1];
      check_kernel(job, settings);
      check_kernel(job, every_kernel(8)[2]);
      check_kernel(job, every_kernel(8)[2], false, portable);
      settings.lanes = 8;
      check_kernel(job, settings);
    }
  }
}

// The last vector that meets the detector then reaches farthest into the border.
TEST_CASE("wide windows stay within the border, whichever way the rows run" *
          doctest::test_suite("small")) {
  Case job({3, 2, 35}, 8.1, 0, 4);
  for (const int flips : {0, 1}) {
    CAPTURE(flips);
    CHECK(shape_of(device(), every_kernel(8)[1], job.geometry).upright);
    for (const int kernel : {1, 2}) check_kernel(job, every_kernel(8)[kernel]);
    for (std::size_t view = 0; view < job.matrices.size(); ++view) {
      job.matrices[view][6] *= -1;
      job.geometry.views[view] = ct::voxel_matrix(job.matrices[view], job.grid);
    }
  }
}

TEST_CASE("a CPU gets permutes only where they suit, and a race that is run once") {
  const auto pairs_in = [](const DeviceInfo& info, const Case& job) {
    std::vector<int> pairs;
    for (const auto& shape : ct::fitting_shapes(info, Kernel::cpu, job.geometry, {}))
      pairs.push_back(shape.settings.pairs);
    return pairs;
  };
  const Case fine({45, 35, 70}, 1.0, 0, 4);
  DeviceInfo cpu{
      .platform = "Portable Computing Language", .type = DeviceType::cpu, .float_lanes = 8};
  CHECK(pairs_in(cpu, fine) == std::vector{0, 1, 1});
  CHECK(pairs_in(cpu, Case({9, 9, 9}, 6, 0, 4)) == std::vector{1, 0, 1});
  CHECK(pairs_in(cpu, Case({9, 9, 9}, 12, 0, 4)) == std::vector{1, 1});
  cpu.float_lanes = 4;
  CHECK(pairs_in(cpu, fine) == std::vector{1, 1});
  CHECK_FALSE(ct::affords_race(device().info(), fine.geometry, 70, 0));

  const Device fresh = device_as_if([](DeviceInfo& /*info*/) {});
  const auto race = [&] {
    std::vector shapes{shape_of(fresh, every_kernel(8)[1], fine.geometry),
                       shape_of(fresh, every_kernel(8)[2], fine.geometry)};
    ct::put_faster_first(fresh.runtime(), fine.geometry, shapes, true);
    CHECK(shapes[0].settings.pairs != shapes[1].settings.pairs);
    return shapes[0].settings.pairs;
  };
  const int winner = race();
  const ocl::KernelLog log;
  CHECK(race() == winner);
  CHECK(log.kernels().empty());
}

TEST_CASE("this device's defaults, for fine and coarse voxels and a single slice") {
  for (const Case& job : {Case({45, 35, 70}, 1.0, 0.0, 30), Case({45, 35, 70}, 2.6, 0.002, 30),
                          Case({33, 5, 1}, 9, 0, 4)}) {
    check_kernel(job,
                 ct::choose_kernel(device().info(), Kernel::automatic, job.geometry, {}).settings);
  }
}

TEST_CASE("a kernel that cannot run is an error, and auto finds one that can") {
  const Case job({19, 11, 18}, 1.3, 0, 4);
  const DeviceInfo weak{
      .name = "weak", .type = DeviceType::gpu, .max_group_size = 256, .local_memory = 1024};
  check_mentions(error_of([&] { ct::choose_kernel(weak, Kernel::texture, job.geometry, {}); }),
                 "texture", "no images");
  check_mentions(error_of([&] { ct::choose_kernel(weak, Kernel::local, job.geometry, {}); }),
                 "local memory");
  CHECK(ct::choose_kernel(weak, Kernel::automatic, job.geometry, {}).settings.kernel ==
        Kernel::coalesced);

  const ct::LaunchSettings tuned{
      .kernel = Kernel::coalesced, .group_x = 64, .group_y = 2, .run = 16};
  ocl::Tuning tuning{{ct::classify(job.geometry).name(), ct::to_tuned(tuned)}};
  CHECK(ct::choose_kernel(weak, Kernel::automatic, job.geometry, tuning).settings == tuned);
  tuning.begin()->second.values["run"] = 0;
  check_mentions(
      error_of([&] { ct::choose_kernel(weak, Kernel::automatic, job.geometry, tuning); }),
      "run is 0", "the tuner");
}

// Every kernel finds its voxels through voxel_index; a buffer this large is too much for a test.
TEST_CASE("voxels past 2^32 land in their place") {
  constexpr int side = 2048;
  constexpr int slices = 1025;
  ocl::Runtime& runtime = device().runtime();
  const auto index_of_last = runtime.buffer(sizeof(cl_ulong));
  ocl::Launcher last = runtime.kernel("ct/projectors/slab.cl", "last", {},
                                      "__kernel void last(__global ulong* out) {"
                                      "  const Slab slab = {2048, 2048};"
                                      "  *out = voxel_index(slab, 2047, 2047, 1024); }");
  last({}, index_of_last);
  CHECK(runtime.download<cl_ulong>(index_of_last, 1)[0] == cl_ulong{side} * side * slices - 1);
}

}  // namespace
}  // namespace conecl::test
