#include <numbers>
#include <numeric>
#include <random>

#include "reconstruction/ct/projectors/pair/matched_pair.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/device.hpp"
#include "tests/support/scans.hpp"

namespace conecl::test {
namespace {

using Floats = std::vector<float>;
using ct::Direction;
using ct::PairKernel;

Floats signed_noise(std::size_t count, unsigned seed) {
  std::mt19937 random(seed);
  Floats values(count);
  for (float& value : values) value = static_cast<float>(random() / 2147483648.0 - 1);
  return values;
}

double inner(const Floats& a, const Floats& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0, std::plus(),
                            [](double x, double y) { return x * y; });
}

std::size_t pixels_of(const Geometry& geometry, std::span<const int> subset = {}) {
  return (subset.empty() ? geometry.views.size() : subset.size()) * geometry.rows *
         geometry.columns;
}

// Outputs start as NaN, between two canaries.
template <typename Call>
Floats guarded_output(std::size_t count, const Call& call) {
  Floats room(count + 2, NAN);
  room.front() = room.back() = 7;
  call(std::span(room).subspan(1, count));
  CHECK((room.front() == 7 && room.back() == 7));
  return {room.begin() + 1, room.end() - 1};
}

template <typename Pair>
Floats views_of(Pair&& pair, const Floats& volume, std::span<const int> subset = {}) {
  return guarded_output(pixels_of(pair.geometry(), subset),
                        [&](std::span<float> out) { pair.forward(volume, out, subset); });
}

template <typename Pair>
Floats back_from(Pair&& pair, const Floats& views, std::span<const int> subset = {}) {
  return guarded_output(pair.grid().voxels(),
                        [&](std::span<float> out) { pair.adjoint(views, out, subset); });
}

ct::MatchedPair pair_with(PairKernel kernel, const Geometry& geometry, const Grid& grid,
                          const Device& on = device()) {
  const auto settings = [&](Direction direction) {
    ct::PairSettings chosen = ct::default_pair_settings(kernel, direction, on.info());
    if (kernel == PairKernel::cpu && device().info().type != DeviceType::cpu) chosen.run = 32;
    return chosen;
  };
  return {std::span(&on, 1),
          geometry,
          grid,
          {},
          {},
          {settings(Direction::forward), settings(Direction::adjoint)}};
}

// For noise and for y = Ax.
double adjoint_gap(ct::MatchedPair& pair) {
  const Floats x = signed_noise(pair.grid().voxels(), 1);
  const Floats ax = views_of(pair, x);
  double gaps = 0;
  for (const Floats& y : {signed_noise(ax.size(), 2), ax}) {
    gaps += std::abs(inner(ax, y) - inner(x, back_from(pair, y))) /
            std::sqrt(inner(ax, ax) * inner(y, y));
  }
  return gaps;
}

struct NamedCircle {
  std::string name;
  Circle circle;
};

// The detector is as far as the axis, so pixels have their size there.
std::vector<NamedCircle> every_kind(double pixel, double distance, int views) {
  const Circle plain{distance, distance, {pixel, pixel}, even_angles(views, 360, 11)};
  std::vector<NamedCircle> all;
  const auto add = [&](std::string name) -> Circle& {
    return all.emplace_back(NamedCircle{std::move(name), plain}).circle;
  };
  add("circle").angles = even_angles(views);
  add("parallel").beam = Beam::parallel;
  add("curved").detector = Detector::curved;
  add("helix").feed_per_turn = -9 * pixel;
  add("shifted").axis_offset = 3.3 * pixel;
  add("rolled a little").roll_deg = 0.7;
  add("rolled").roll_deg = -37;
  add("on its side").roll_deg = 90;
  add("laminography").elevation_deg = 35;
  add("steep").elevation_deg = -70;
  Circle& slanted = add("parallel laminography");
  slanted.beam = Beam::parallel;
  slanted.elevation_deg = 30;
  Circle& skew = add("curved and rolled");
  skew.detector = Detector::curved;
  skew.roll_deg = 5;
  skew.row_offset_px = 0.5;
  return all;
}

struct Blob {
  Vec3 centre;
  double width = 0;

  double at(const Vec3& p) const {
    return std::exp(-dot(p - centre, p - centre) / (width * width));
  }
  double along(const Vec3& start, const Vec3& direction) const {
    const Vec3 nearest = start + dot(centre - start, direction) * direction;
    return std::sqrt(std::numbers::pi) * width * at(nearest);
  }
};

Floats sampled(const Blob& blob, const Grid& grid) {
  Floats values;
  for (int z = 0; z < grid.size[2]; ++z) {
    for (int y = 0; y < grid.size[1]; ++y) {
      for (int x = 0; x < grid.size[0]; ++x)
        values.push_back(static_cast<float>(blob.at(grid.position({1.0 * x, 1.0 * y, 1.0 * z}))));
    }
  }
  return values;
}

std::vector<double> exact_views(const Blob& blob, const Geometry& geometry) {
  std::vector<double> values;
  for (const View& view : geometry.views) {
    for (int row = 0; row < geometry.rows; ++row) {
      for (int column = 0; column < geometry.columns; ++column) {
        const Vec3 pixel = geometry.pixel_position(view, column, row);
        const Vec3 start = geometry.ray_start(view, pixel);
        values.push_back(blob.along(start, unit(pixel - start)));
      }
    }
  }
  return values;
}

// Without the second difference, which a smooth trend has little of.
double ripple(const Floats& line) {
  double worst = 0;
  for (std::size_t i = 1; i + 1 < line.size(); ++i) {
    const double bend = std::abs(line[i - 1] - 2.0 * line[i] + line[i + 1]) / (4 * line[i]);
    worst = bend <= worst ? worst : bend;
  }
  return worst;
}

Floats every_nth(const Floats& values, std::size_t first, std::size_t stride, std::size_t count) {
  Floats line;
  for (std::size_t i = 0; i < count; ++i) line.push_back(values.at(first + i * stride));
  return line;
}

constexpr std::array pair_kernels{PairKernel::portable, PairKernel::cpu, PairKernel::gpu};

}  // namespace

TEST_CASE("forward and adjoint are transposes, and all kernels agree, in every geometry") {
  Grid turned = Grid::centred({13, 18, 9}, {1, 0.8, 1.3});
  turned.axes = {{{0.8, 0.6, 0}, {0, 0, -1}, {-0.6, 0.8, 0}}};
  turned.origin = turned.origin - turned.centre();
  const std::array grids{Grid::centred({19, 11, 17}, {1, 1.7, 0.6}, {1, -2, 0.5}), turned,
                         Grid::centred({5, 6, 7}, {4.3, 4.3, 4.3}),
                         Grid::centred({33, 35, 1}, {0.4, 0.4, 9})};
  const std::array<std::array<int, 2>, 4> detectors{{{29, 23}, {3, 19}, {35, 37}, {21, 1}}};
  for (const NamedCircle& kind : every_kind(1, 45, 8)) {
    for (std::size_t i = 0; i < grids.size(); ++i) {
      INFO(kind.name, ", grid ", i);
      const Geometry geometry = make_geometry(kind.circle, detectors[i][0], detectors[i][1]);
      const Floats x = signed_noise(grids[i].voxels(), 3);
      const Floats plain = views_of(pair_with(PairKernel::portable, geometry, grids[i]), x);
      for (const PairKernel kernel : pair_kernels) {
        INFO(std::string(to_string(kernel)));
        ct::MatchedPair pair = pair_with(kernel, geometry, grids[i]);
        CHECK(adjoint_gap(pair) < 1e-5);
        CHECK(relative_rms(views_of(pair, x), plain) < 3e-5);
      }
    }
  }
}

TEST_CASE("lines longer than a tile, on every width of vector") {
  const Geometry geometry = make_geometry({900, 1500, {1.6, 1.55}, {0, 45, 100}}, 9, 531);
  const Grid grid = Grid::centred({7, 5, 519}, {1, 1, 1});
  Floats x = signed_noise(grid.voxels(), 1);
  for (float& value : x) value += 1;  // Running sums lose the most digits without signs.
  ct::MatchedPair portable = pair_with(PairKernel::portable, geometry, grid);
  const Floats views = views_of(portable, x);
  const auto check = [&](ct::MatchedPair pair) {
    CHECK(relative_rms(views_of(pair, x), views) < 5e-5);
    CHECK(relative_rms(back_from(pair, views), back_from(portable, views)) < 5e-5);
    CHECK(adjoint_gap(pair) < 1e-5);
  };
  check(pair_with(PairKernel::gpu, geometry, grid));
  check(pair_with(PairKernel::cpu, geometry, grid));
  for (const int lanes : {4, 8}) {
    check(pair_with(PairKernel::cpu, geometry, grid,
                    device_as_if([&](DeviceInfo& info) { info.float_lanes = lanes; })));
  }
}

TEST_CASE("the projector's kernels keep within their arrays" * doctest::test_suite("small")) {
  const Grid grid = Grid::centred({5, 3, 6}, {1.5, 1, 1.2});
  const Geometry geometry = make_geometry({30, 40, {1, 1}, {40}, 0, 0, 4}, 6, 5);
  for (const PairKernel kernel : pair_kernels) {
    ct::MatchedPair pair = pair_with(kernel, geometry, grid);
    CHECK(adjoint_gap(pair) < 1e-5);
  }
}

TEST_CASE("a smooth phantom projects to its exact line integrals") {
  const Blob blob{{2, -3, 1.5}, 11};
  const Grid grid = Grid::centred({75, 80, 83}, {0.9, 0.85, 0.8}, {1, -2, 1});
  const Floats volume = sampled(blob, grid);
  for (const NamedCircle& kind : every_kind(1.1, 150, 8)) {
    INFO(kind.name);
    const Geometry geometry = make_geometry(kind.circle, 57, 49);
    CHECK(relative_rms(views_of(Projector(device(), geometry, grid), volume),
                       exact_views(blob, geometry)) < 5e-3);
  }
}

TEST_CASE("neither direction has a moire, for voxels of half a pixel to four") {
  for (const double voxel : {0.5, 0.77, 1.0, 1.3, 2.0, 2.9, 4.0}) {
    for (const double roll : {0.0, 0.5, 20.0}) {
      for (const double angle : {0.0, 17.0, 31.0, 43.0}) {
        INFO(voxel, " pixels, rolled by ", roll, ", at ", angle);
        const Geometry geometry =
            make_geometry({900, 900, {1, 1}, {angle}, 0.2, 0.3, roll}, 81, 81);
        // A wall that the rays enter by its face; they would see the steps of its sides.
        const int side = static_cast<int>(80 / voxel);
        const Projector wall(device(), geometry,
                             Grid::centred({side, 3, side}, {voxel, voxel, voxel}));
        const Floats views = views_of(wall, Floats(wall.grid().voxels(), 1));
        CHECK(ripple(every_nth(views, 40 * 81 + 28, 1, 25)) < 2e-3);
        CHECK(ripple(every_nth(views, 28 * 81 + 40, 81, 25)) < 2e-3);
        const Floats back = back_from(wall, Floats(views.size(), 1));
        const std::size_t n = side;
        CHECK(ripple(every_nth(back, n / 2 * 3 * n + n / 4, 1, n / 2)) < 2e-3);
        CHECK(ripple(every_nth(back, n / 4 * 3 * n + n / 2, 3 * n, n / 2)) < 2e-3);
      }
    }
  }
}

TEST_CASE("a smooth phantom stays smooth at any angle, for voxels of half a pixel to four") {
  const Blob blob{{0.3, -0.2, 0.1}, 30};
  const Grid grid = Grid::centred({170, 170, 12}, {1, 1, 1});
  const Floats volume = sampled(blob, grid);
  for (const double pixel : {2.0, 1.3, 1.0, 0.4, 0.25}) {
    INFO("pixels of ", pixel);
    const Geometry geometry = make_geometry({400, 400, {pixel, pixel}, {3, 29, 45, 46, 77}}, 71, 3);
    CHECK(relative_rms(views_of(Projector(device(), geometry, grid), volume),
                       exact_views(blob, geometry)) < 5e-3);
  }
}

TEST_CASE("a slanted ray's path through a plate is right on average, and within one layer's") {
  const Grid grid = Grid::centred({90, 90, 16}, {1, 1, 1});
  for (const double pixel : {1.0, 0.25}) {
    const Circle circle{
        .pixel = {pixel, pixel}, .angles = {40}, .beam = Beam::parallel, .elevation_deg = 30};
    const Floats paths = views_of(Projector(device(), make_geometry(circle, 21, 21), grid),
                                  Floats(grid.voxels(), 1));
    const auto [shortest, longest] = std::ranges::minmax(paths);
    CHECK(longest - shortest < (pixel == 1 ? 0.5 : 1.52));  // A layer is 1.51 long.
    CHECK(inner(paths, Floats(paths.size(), 1)) / paths.size() ==
          doctest::Approx(32).epsilon(3e-3));
  }
}

TEST_CASE("one view of a very long volume is still nearly a transpose") {
  const Geometry geometry = make_geometry({.source_to_axis = 200,
                                           .source_to_detector = 300,
                                           .pixel = {1.5, 1.5},
                                           .angles = {3620},
                                           .feed_per_turn = 90,
                                           .middle_angle = 0},
                                          15, 17);
  for (const PairKernel kernel : pair_kernels) {
    ct::MatchedPair pair = pair_with(kernel, geometry, Grid::centred({8, 8, 2048}, {1, 1, 1}));
    // A float holds a place 2000 voxels along to 1e-4, and so few rays average little of that out.
    CHECK(adjoint_gap(pair) < 1e-4);
  }
}

TEST_CASE("rays that graze a corner give what the plain kernel gives") {
  const Grid grid = Grid::centred({20, 20, 20}, {1, 1, 1});
  Geometry geometry =
      make_geometry({.pixel = {0.3, 0.3}, .angles = {45}, .beam = Beam::parallel}, 9, 9);
  View& view = geometry.views.front();
  view.source = view.source + Vec3{10, 10, 10};
  view.detector_centre = view.detector_centre + Vec3{10, 10, 10};
  const Floats ones(grid.voxels(), 1);
  const Floats plain = views_of(pair_with(PairKernel::portable, geometry, grid), ones);
  CHECK(std::ranges::min(plain) == 0);
  CHECK(std::ranges::max(plain) > 1);
  CHECK(relative_rms(views_of(Projector(device(), geometry, grid), ones), plain) < 1e-4);
}

TEST_CASE("a uniform cube gives its chord, at any size of voxel and of scene") {
  for (const int side : {16, 17}) {
    for (const double voxel : {0.5, 1.0, 2.0, 1e-3}) {
      for (const Beam beam : {Beam::cone, Beam::parallel}) {
        INFO(side, " voxels of ", voxel);
        const Circle circle{.source_to_axis = 500 * voxel,
                            .source_to_detector = 1000 * voxel,
                            .pixel = {voxel / 50, voxel},
                            .angles = {0, 45, 90},
                            .beam = beam};
        const Projector pair(device(), make_geometry(circle, 1, 1),
                             Grid::centred({side, side, side}, {voxel, voxel, voxel}));
        const Floats chords = views_of(pair, Floats(pair.grid().voxels(), 1));
        for (int i = 0; i < 3; ++i)
          CHECK(std::abs(chords[i] / (side * voxel * (i == 1 ? std::sqrt(2) : 1)) - 1) < 1e-3);
      }
    }
  }
}

TEST_CASE("a detector at the axis equals a distant one with scaled pixels") {
  const Grid grid = Grid::centred({21, 20, 19}, {1, 1, 1});
  const Floats x = signed_noise(grid.voxels(), 4);
  for (const double roll : {0, 3}) {
    const auto views_at = [&](double scale) {
      const Circle circle{60, 60 * scale, {scale, scale}, even_angles(5), 0, 0, roll};
      return views_of(Projector(device(), make_geometry(circle, 31, 29), grid), x);
    };
    CHECK(relative_rms(views_at(1), views_at(7)) < 2e-5);
  }
}

TEST_CASE("rays that miss give zero, and so do voxels that no ray meets") {
  Geometry geometry = make_geometry({40, 80, {1, 1}, {0, 45, 90}}, 9, 7);
  geometry.views[1].detector_centre = {-60, -70, 0};  // It looks away, past a corner.
  geometry.views[1].column_step = {0.4, -0.9, 0};
  const Grid grid = Grid::centred({20, 20, 40}, {1, 1, 1});
  for (const PairKernel kernel : pair_kernels) {
    ct::MatchedPair pair = pair_with(kernel, geometry, grid);
    const Floats views = views_of(pair, Floats(grid.voxels(), 1));
    CHECK(every_nth(views, 63, 1, 63) == Floats(63, 0));
    const Floats back = back_from(pair, views);
    CHECK(every_nth(back, 0, 1, 6000) == Floats(6000, 0));
    CHECK(every_nth(back, 10000, 1, 6000) == Floats(6000, 0));
    CHECK(std::isfinite(inner(back, back)));
    CHECK(back[20 * 400 + 210] > 0);
  }
}

TEST_CASE("some views equal those of the whole set, in any order and on the device") {
  const Grid grid = Grid::centred({12, 13, 11}, {1, 1, 1});
  Geometry geometry{17, 15};
  for (const NamedCircle& kind : every_kind(1, 50, 2)) {
    if (kind.circle.beam == Beam::parallel || kind.circle.detector == Detector::curved) continue;
    for (const View& view : make_geometry(kind.circle, 17, 15).views)
      geometry.views.push_back(view);
  }
  const Projector pair(device(), geometry, grid);
  const Floats x = signed_noise(grid.voxels(), 5);
  const Floats all = views_of(pair, x);
  const std::vector subset{15, 0, 8, 3, 8, 14};
  Geometry fewer{17, 15};
  Floats expected;
  for (const std::size_t view : subset) {
    fewer.views.push_back(geometry.views[view]);
    std::ranges::copy(every_nth(all, view * 255, 1, 255), std::back_inserter(expected));
  }
  CHECK(relative_rms(views_of(pair, x, subset), expected) < 1e-5);
  const Floats back = back_from(Projector(device(), fewer, grid), expected);
  CHECK(relative_rms(back_from(pair, expected, subset), back) < 1e-5);

  DeviceArray volume(device(), x);
  DeviceArray views(device(), Floats(expected.size(), NAN));
  pair.forward(volume, views, subset);
  pair.adjoint(views, volume, subset);
  const auto fetched = [](const DeviceArray& array) {
    return guarded_output(array.size(), [&](std::span<float> out) { array.download(out); });
  };
  CHECK(relative_rms(fetched(views), expected) < 1e-5);
  CHECK(relative_rms(fetched(volume), back) < 1e-5);
}

TEST_CASE("16385 views equal two halves joined") {
  const Grid grid = Grid::centred({4, 4, 4}, {1, 1, 1});
  const Geometry geometry = make_geometry({30, 40, {1.5, 1.5}, even_angles(16385)}, 4, 4);
  const Floats x = signed_noise(grid.voxels(), 6);
  Floats joined;
  std::vector<double> summed(x.size());
  for (const Range half : {Range{0, 8192}, Range{8192, 8193}}) {
    const auto first = geometry.views.begin();
    const Projector part(device(), {4, 4, {first + half.first, first + half.end()}}, grid);
    const Floats views = views_of(part, x);
    joined.insert(joined.end(), views.begin(), views.end());
    std::ranges::transform(back_from(part, views), summed, summed.begin(), std::plus());
  }
  const Projector whole(device(), geometry, grid);
  CHECK(relative_rms(views_of(whole, x), joined) < 1e-6);
  CHECK(relative_rms(back_from(whole, joined), summed) < 1e-5);
}

TEST_CASE("slabs and several devices give the projections of one") {
  const Grid grid = Grid::centred({37, 30, 61}, {1, 1, 1});
  const Floats x = signed_noise(grid.voxels(), 7);
  const Device discrete = device_as_if([](DeviceInfo& info) { info.discrete = true; });
  const std::array three{device(), discrete, device_as_if([](DeviceInfo& /*info*/) {})};
  for (const double elevation : {0, 60}) {
    const Geometry geometry = make_geometry({.source_to_axis = 200,
                                             .source_to_detector = 300,
                                             .pixel = {2.5, 2.5},
                                             .angles = even_angles(70),
                                             .elevation_deg = elevation},
                                            27, 33);
    const Projector whole(device(), geometry, grid);
    const Floats views = views_of(whole, x);
    const Floats back = back_from(whole, views);
    for (const std::size_t count : {1, 2, 3}) {
      INFO(count, " devices at ", elevation);
      const auto devices = std::span(three).first(count);
      ct::MatchedPair split(devices, geometry, grid, {count * 300000});
      CHECK(split.workers().back().plan().slabs.thickness < 31);
      CHECK(split.workers().back().plan().memory <= 300000);
      const Observer cancelling{.on_progress = [](double /*share*/) { throw Error("enough"); }};
      Floats unfinished(views.size());
      CHECK(error_of([&] { split.forward(x, unfinished, {}, cancelling); }) == "enough");
      CHECK(relative_rms(views_of(split, x), views) < 2e-5);
      CHECK(relative_rms(back_from(split, views), back) < 2e-5);
      DeviceArray volume(devices.back(), x);
      DeviceArray images(devices.back(), views.size());
      split.apply(Direction::forward, volume, images);
      split.apply(Direction::adjoint, images, volume);
      Floats found(x.size());
      volume.download(found);
      CHECK(relative_rms(found, back) < 2e-5);
    }
  }
}

TEST_CASE("a streamed volume of integers projects as its floats do") {
  const Grid grid = Grid::centred({9, 8, 7}, {1, 1, 1});
  const Projector pair(device(), make_geometry({50, 90, {2, 2}, even_angles(3)}, 11, 9), grid);
  Floats x(grid.voxels());
  std::iota(x.begin(), x.end(), -200.0F);
  const std::vector<std::int16_t> integers(x.begin(), x.end());
  const auto read = [&](int first, std::span<std::byte> room) {
    std::ranges::copy(
        std::as_bytes(std::span(integers)).subspan(std::size_t{144} * first, room.size()),
        room.begin());
  };
  Floats views(pixels_of(pair.geometry()), NAN);
  pair.forward({grid, PixelType::int16, read}, views);
  CHECK(views == views_of(pair, x));
}

TEST_CASE("a projector names what is wrong with a call, and can be cancelled") {
  const Grid grid = Grid::centred({4, 4, 4}, {1, 1, 1});
  const Geometry geometry = make_geometry({30, 40, {1.5, 1.5}, even_angles(4)}, 4, 4);
  const Projector pair(device(), geometry, grid);
  Floats volume(64, 1);
  Floats views(64);
  Floats wrong(63);
  check_mentions(error_of([&] { pair.forward(wrong, views); }), "63 values", "4 x 4 x 4");
  check_mentions(error_of([&] { pair.adjoint(wrong, volume); }), "63 values", "4 views");
  check_mentions(error_of([&] { pair.forward(volume, volume); }), "share memory");
  check_mentions(error_of([&] { pair.forward(volume, views, std::array{0, 1, 4, 2}); }), "view 4");
  check_mentions(error_of([&] {
                   Projector(device(), geometry, Grid::centred({4, 4, 4}, {20, 20, 20}));
                 }),
                 "source of view 0");
  check_mentions(error_of([&] { Projector(device(), geometry, grid, {100}); }), "too little");
  DeviceArray here(device(), 64);
  const DeviceArray elsewhere(cpu_and_weak_gpu()[0], 64);
  check_mentions(error_of([&] { pair.forward(elsewhere, here); }), "one Device");
  check_mentions(error_of([&] { here.upload(wrong); }), "63", "64");
  const Observer cancelling{.on_progress = [](double /*share*/) { throw Error("enough"); }};
  CHECK(error_of([&] { pair.forward(volume, views, {}, cancelling); }) == "enough");
  CHECK(error_of([&] { pair.adjoint(views, volume, {}, cancelling); }) == "enough");
  CHECK(views_of(pair, Floats(64, 1))[5] == doctest::Approx(4).epsilon(0.01));
}

}  // namespace conecl::test
