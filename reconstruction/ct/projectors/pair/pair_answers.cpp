#include "reconstruction/ct/projectors/pair/pair_answers.hpp"

#include <fmt/core.h>

#include <numeric>

#include "reconstruction/ct/projectors/pair/pair_kernels.hpp"

namespace conecl::ct {
namespace {

using TakeWeight = std::function<void(std::size_t cell, std::size_t voxel, double weight)>;

double path_in_layer(const PanelArgument& p, double u, double v) {
  Vec3 ray;
  for (int i = 0; i < 3; ++i) ray[i] = p.ray[i] + u * p.ray_by_u[i] + v * p.ray_by_v[i];
  return norm(ray) / std::max(std::abs(p.u[0] - u * p.w[0]), std::abs(p.u[1] - u * p.w[1]));
}

// Every weight of a panel along z, as footprint.cl defines them.
void for_each_weight(const ViewPanel& view, const std::array<int, 3>& size,
                     const TakeWeight& take) {
  const PanelArgument& p = view.panel;
  for (int voxel = 0; voxel < size[0] * size[1] * size[2]; ++voxel) {
    const std::array index{voxel % size[0], voxel / size[0] % size[1], voxel / size[0] / size[1]};
    const auto at = [&](const Float4& m) {
      double sum = m[3];
      for (int i = 0; i < 3; ++i) sum += m[i] * (index[i] - (size[i] - 1) / 2.0);
      return sum;
    };
    const double w = at(p.w);
    const double u = at(p.u) / w;
    const double v = at(p.v) / w;
    const double reach =
        std::max(std::abs(p.u[0] - u * p.w[0]), std::abs(p.u[1] - u * p.w[1])) / (2 * w);
    const double rise = std::abs(p.v[2]) / (2 * w);
    for (int row = std::max(static_cast<int>(v - rise), 0); row < v + rise && row < view.rows;
         ++row) {
      for (int column = std::max(static_cast<int>(u - reach), 0);
           column < u + reach && column < view.columns; ++column) {
        const double area =
            (std::min(u + reach, column + 1.0) - std::max(u - reach, 1.0 * column)) *
            (std::min(v + rise, row + 1.0) - std::max(v - rise, 1.0 * row));
        const double path =
            path_in_layer(p, column + 0.25, row + 0.5) + path_in_layer(p, column + 0.75, row + 0.5);
        take(row * view.columns + column, voxel, area * path / 2);
      }
    }
  }
}

std::vector<PlacedView> in_order(const std::vector<ViewPanel>& panels) {
  std::vector<PlacedView> batch;
  batch.reserve(panels.size());
  for (const ViewPanel& panel : panels) batch.push_back({&panel, static_cast<int>(batch.size())});
  return batch;
}

double pair_error(Runtime& runtime, Direction direction, const PairSettings& settings) {
  const Grid grid = Grid::centred({17, 3, 35}, {1, 1, 1}, {0.5, 0.2, 0.3});
  Geometry geometry{7, 131};
  // Each size of voxel takes another path through the kernels.
  for (const double pixel : {2.0, 1.0, 0.6, 0.3, 0.2}) {
    const Circle circle{60, 60, {pixel, pixel}, {250 * pixel}};
    geometry.views.push_back(make_geometry(circle, 7, 131).views.front());
  }
  const std::vector<ViewPanel> panels = panels_of(geometry, grid);
  const std::size_t pixels = std::size_t{1} * geometry.columns * geometry.rows;
  const std::vector<float> volume = ocl::jumbled_values(grid.voxels());
  const std::vector<float> views = ocl::jumbled_values(pixels * panels.size());
  const bool is_forward = direction == Direction::forward;
  const std::vector<float>& start = is_forward ? views : volume;
  std::vector<double> expected(start.begin(), start.end());
  for (std::size_t i = 0; i < panels.size(); ++i) {
    for_each_weight(panels[i], grid.size, [&](std::size_t cell, std::size_t voxel, double weight) {
      cell += i * pixels;
      expected[is_forward ? cell : voxel] += weight * (is_forward ? volume[voxel] : views[cell]);
    });
  }

  PairKernels kernels(runtime, grid.size, geometry.columns, geometry.rows, settings, settings);
  const PairSlab slab{runtime.upload(volume), {0, grid.size[2]}};
  const cl::Buffer images = runtime.upload(views);
  kernels.take(slab);
  if (is_forward) {
    kernels.forward(in_order(panels), images, true);
  } else {
    kernels.adjoint(in_order(panels), images, slab, true);
  }
  return ocl::worst_error(
      runtime.download<float>(is_forward ? images : slab.voxels, expected.size()), expected);
}

double areas_error(Runtime& runtime) {
  const Grid grid = Grid::centred({1, 1, 1}, {1.2, 1.2, 1.2});
  const Geometry geometry = make_geometry({.source_to_axis = 30,
                                           .source_to_detector = 30,
                                           .pixel = {1, 1},
                                           .angles = {10},
                                           .roll_deg = 8,
                                           .detector = Detector::curved},
                                          18, 3);
  const std::vector<ViewPanel> panels = panels_of(geometry, grid);
  const ViewPanel& view = panels.front();
  const std::vector<float> cells = ocl::jumbled_values(std::size_t{1} * view.columns * view.rows);
  const std::vector<float> pixels =
      ocl::jumbled_values(std::size_t{1} * geometry.columns * geometry.rows);
  std::vector<double> means(pixels.size());
  std::vector<double> spread(cells.size());
  constexpr int fine = 24;
  for (int j = 0; j < geometry.rows * fine; ++j) {
    for (int i = 0; i < geometry.columns * fine; ++i) {
      const Vec3 point = geometry.pixel_position(geometry.views[0], (i + 0.5) / fine - 0.5,
                                                 (j + 0.5) / fine - 0.5) /
                         grid.spacing.x;
      const auto at = [&](const Float4& m) { return dot({m[0], m[1], m[2]}, point) + m[3]; };
      const int cell = static_cast<int>(at(view.panel.v) / at(view.panel.w)) * view.columns +
                       static_cast<int>(at(view.panel.u) / at(view.panel.w));
      const int pixel = j / fine * geometry.columns + i / fine;
      means[pixel] += cells.at(cell) / (1.0 * fine * fine);
      spread[cell] += pixels[pixel] / (1.0 * fine * fine);
    }
  }

  PairKernels kernels(runtime, grid.size, geometry.columns, geometry.rows, {}, {});
  const cl::Buffer found_means = runtime.upload(pixels);
  const cl::Buffer found_spread = runtime.upload(cells);
  kernels.to_pixels(in_order(panels), runtime.upload(cells), found_means, false);
  kernels.to_cells(in_order(panels), runtime.upload(pixels), found_spread);
  const std::vector<float> got_means = runtime.download<float>(found_means, means.size());
  const std::vector<float> got_spread = runtime.download<float>(found_spread, spread.size());
  // Sampling leaves the reference 1 % off, but the two directions must agree far better than that.
  const double gap =
      1 - std::inner_product(pixels.begin(), pixels.end(), got_means.begin(), 0.0) /
              std::inner_product(cells.begin(), cells.end(), got_spread.begin(), 0.0);
  if (!(std::abs(gap) < 1e-5)) return ocl::all_wrong;
  return ocl::worst_error(got_means, means) + ocl::worst_error(got_spread, spread);
}

}  // namespace

ocl::KnownAnswer pair_answer(Runtime& runtime, Direction direction, const PairSettings& settings) {
  return {.what = fmt::format("the {} kernel of the {} projector", to_string(settings.kernel),
                              direction == Direction::forward ? "forward" : "adjoint"),
          .variant = describe(settings),
          .limit = 1e-3,
          .error = [=, &runtime] { return pair_error(runtime, direction, settings); }};
}

ocl::KnownAnswer areas_answer(Runtime& runtime) {
  return {.what = "the projector's resampling", .limit = 3e-2, .error = [&] {
            return areas_error(runtime);
          }};
}

PairSettings first_sound(Runtime& runtime, Direction direction,
                         std::span<const PairSettings> candidates, const Observer& observer) {
  std::string first_fault;
  for (const PairSettings& settings : candidates) {
    const std::string fault = ocl::fault_in(runtime, pair_answer(runtime, direction, settings));
    if (first_fault.empty()) first_fault = fault;
    if (!fault.empty()) continue;
    if (!first_fault.empty())
      observer.warn(ocl::other_kernel_warning(runtime.info(), describe(settings), first_fault));
    return settings;
  }
  ocl::distrust(runtime.info(), first_fault);
}

}  // namespace conecl::ct
