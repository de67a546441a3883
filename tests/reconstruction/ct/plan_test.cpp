#include "reconstruction/ct/fdk/plan.hpp"

#include <random>

#include "tests/support/checks.hpp"

namespace conecl::test {
namespace {

constexpr std::uint64_t gibibyte = 1 << 30;

// No device of this kind need exist.
DeviceInfo card(std::uint64_t memory) {
  return {.name = "a card",
          .type = DeviceType::gpu,
          .discrete = true,
          .compute_units = 40,
          .max_group_size = 1024,
          .memory = memory,
          .max_buffer = memory / 4,
          .local_memory = 48 << 10,
          .images = true,
          .max_image_side = 16384,
          .max_image_layers = 2048};
}

struct Job {
  ct::VoxelGeometry geometry;
  StackShape raw;

  Job(int size, int views)
      : geometry{{size, size, size}, size, size}, raw{views, size, size, PixelType::uint16} {
    const Geometry circle =
        make_geometry({500, 1000, {200.0 / size, 200.0 / size}, even_angles(views)}, size, size);
    const Grid grid = Grid::centred(geometry.size, 100.0 / size * Vec3{1, 1, 1});
    for (const View& view : circle.views)
      geometry.views.push_back(ct::voxel_matrix(projection_matrix(circle, view), grid));
  }

  ct::Plan plan(const DeviceInfo& device, std::uint64_t budget) const {
    const ct::Preparation preparation{.region = {0, 0, raw.columns, raw.rows}};
    return ct::make_plan({device, geometry, preparation, raw,
                          ct::choose_kernel(device, Kernel::automatic, geometry, {}),
                          ct::shape_filter(device, {}, raw.columns, false), budget, 8});
  }
};

void check_plan(const Job& job, const DeviceInfo& device, std::uint64_t budget) {
  const ct::Plan plan = job.plan(device, budget);
  CHECK(plan.memory <= budget);
  CHECK(plan.kernel.settings.batch % plan.group == 0);
  int next = 0;
  int thickness = plan.thickest_slab();
  for (const ct::Pass& pass : plan.passes) {
    for (const Range& slab : pass.slabs) {
      CHECK(slab.first == next);
      next = slab.end();
      CHECK(slab.count <= thickness);
      thickness = slab.count;
      CHECK(std::uint64_t{4} * slab.count * job.raw.view_pixels() <= device.max_buffer);
      const Range needed = job.geometry.rows_under(slab);
      CHECK((pass.rows.first <= needed.first && needed.end() <= pass.rows.end()));
    }
  }
  CHECK(next == job.geometry.size[2]);
}

TEST_CASE("plans cover the volume once, within the budget and the largest buffer") {
  std::mt19937 random(5);
  for (int trial = 0; trial < 40; ++trial) {
    const int size = 50 + random() % 900;
    const Job job(size, 1 + random() % 200);
    check_plan(job, card(gibibyte << random() % 6),
               (std::uint64_t{60} << random() % 12) * size * size);
  }
}

TEST_CASE("a volume past 2^32 voxels is cut up for a small card and for a large one") {
  const Job job(2100, 100);
  check_plan(job, card(2 * gibibyte), gibibyte);
  const ct::Plan tight = job.plan(card(2 * gibibyte), gibibyte);
  CHECK(tight.passes[tight.passes.size() / 2].rows.count < 200);
  check_plan(job, card(80 * gibibyte), 56 * gibibyte);
  CHECK(job.plan(card(80 * gibibyte), 56 * gibibyte).passes.size() == 1);
}

TEST_CASE("a large volume that fits a card without its views is still written in parts") {
  const Job job(950, 1440);
  check_plan(job, card(80 * gibibyte), 5 * gibibyte);
  CHECK(job.plan(card(80 * gibibyte), 5 * gibibyte).passes.size() == 4);
}

TEST_CASE("too little memory is refused with the least that would do") {
  const Job job(1000, 50);
  const std::string error = error_of([&] { job.plan(card(gibibyte), 1 << 20); });
  check_mentions(error, "1.0 MiB", "memory = ");
  const std::uint64_t least = std::stoull(error.substr(error.rfind(' '))) << 20;
  check_plan(job, card(gibibyte), least);
  check_mentions(error_of([&] { job.plan(card(gibibyte), least - (1 << 20)); }), "too little");
  check_mentions(error_of([&] { job.plan(card(8 << 20), gibibyte); }), "in one piece");
}

}  // namespace
}  // namespace conecl::test
