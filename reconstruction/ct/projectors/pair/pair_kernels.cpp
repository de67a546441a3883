#include "reconstruction/ct/projectors/pair/pair_kernels.hpp"

#include <fmt/core.h>

#include "reconstruction/ct/projectors/pair/pair_layout.hpp"

namespace conecl::ct {
namespace {

ocl::Launch grouped(std::size_t x, std::size_t y, std::size_t z, std::size_t group_x = 1,
                    std::size_t group_y = 1) {
  return {{x, y, z}, {group_x, group_y, 1}};
}

std::array<int, 2> largest_panel(std::span<const PlacedView> batch) {
  std::array<int, 2> size{};
  for (const PlacedView& placed : batch)
    size = {std::max(size[0], placed.view->columns), std::max(size[1], placed.view->rows)};
  return size;
}

int area_lanes(const DeviceInfo& device) {
  return device.type == DeviceType::cpu ? ocl::vector_lanes(device) : 1;
}

}  // namespace

PairKernels::PairKernels(Runtime& runtime, const std::array<int, 3>& volume, int columns, int rows,
                         const PairSettings& forward, const PairSettings& adjoint)
    : runtime_(runtime),
      size_(volume),
      columns_(columns),
      rows_(rows),
      forward_(forward),
      adjoint_(adjoint) {}

ocl::Launcher& PairKernels::kernel(Direction direction, const std::string& name) {
  if (const auto found = kernels_.find(name); found != kernels_.end()) return found->second;
  const bool is_forward = direction == Direction::forward;
  const PairSettings& settings = is_forward ? forward_ : adjoint_;
  std::string file =
      fmt::format("{}_{}", to_string(settings.kernel), is_forward ? "forward" : "adjoint");
  ocl::Defines defines;
  if (settings.kernel == PairKernel::gpu) {
    defines = {{"GROUP_X", settings.group_x},
               {"GROUP_Y", settings.group_y},
               {"RUN", settings.run},
               {"MAX_REGISTERS", settings.registers}};
  } else if (settings.kernel == PairKernel::cpu) {
    defines = {{"LANES", ocl::vector_lanes(runtime_.info())},
               {"PORTABLE", runtime_.info().float_lanes < 8},
               {"RUN", is_forward ? 0 : settings.run}};
  } else {
    file = "portable";
  }
  return kernels_
      .emplace(name, runtime_.kernel("ct/projectors/pair/" + file + ".cl", name, defines))
      .first->second;
}

ocl::Launcher& PairKernels::area_kernel(const std::string& name) {
  if (const auto found = kernels_.find(name); found != kernels_.end()) return found->second;
  const ocl::Defines defines{{"LANES", area_lanes(runtime_.info())},
                             {"PORTABLE", runtime_.info().float_lanes < 8}};
  return kernels_.emplace(name, runtime_.kernel("ct/projectors/pair/areas.cl", name, defines))
      .first->second;
}

ocl::Launch PairKernels::over_rows(int columns, int rows, std::size_t views) const {
  const int lanes = area_lanes(runtime_.info());
  return lanes == 1 ? runtime_.over(columns, rows, views)
                    : grouped(divide_up(columns, lanes), rows, views);
}

const cl::Buffer& PairKernels::room(Scratch& scratch, std::uint64_t bytes) {
  if (scratch.bytes < bytes) {
    // Queued launches hold the old buffer, and both together might not fit.
    if (scratch.bytes > 0) ocl::check(runtime_.compute_queue().finish(), "waiting for the device");
    scratch = {};
    scratch = {runtime_.buffer(bytes), bytes};
  }
  return scratch.buffer;
}

void PairKernels::release() {
  lines_ = column_work_ = cells_ = {};
  take({});
}

PairKernels::Box PairKernels::box_of(const PairSlab& slab, int line_axis) const {
  const std::array<cl_long, 3> strides{1, size_[0], cl_long{size_[0]} * size_[1]};
  Box box{(slab.slices.first - slab.first_held) * strides[2], {}, {}, {}};
  for (int i = 0; i < 3; ++i) {
    const int axis = panel_axes(line_axis)[i];
    const Range held = axis == 2 ? slab.slices : Range{0, size_[axis]};
    box.strides[i] = strides[axis];
    box.size[i] = held.count;
    box.low[i] = static_cast<float>(held.first - (size_[axis] - 1) / 2.0);
  }
  return box;
}

PairKernels::Panels PairKernels::upload_panels(std::span<const PlacedView> batch) const {
  std::vector<PanelArgument> table;
  for (const PlacedView& placed : batch) {
    const int image = placed.view->is_resampled ? static_cast<int>(table.size()) : placed.image;
    table.emplace_back(placed.view->panel).image = image;
  }
  const auto [columns, rows] = largest_panel(batch);
  return {runtime_.upload(table), static_cast<int>(table.size()), columns, rows};
}

cl::Buffer PairKernels::upload_maps(std::span<const PlacedView> batch) const {
  std::vector<AreaMap> table;
  for (const PlacedView& placed : batch) table.emplace_back(placed.view->map).image = placed.image;
  return runtime_.upload(table);
}

cl::Event PairKernels::to_pixels(std::span<const PlacedView> batch, const cl::Buffer& panels,
                                 const cl::Buffer& images, bool add) {
  const auto [wide, tall] = largest_panel(batch);
  return area_kernel("cells_to_pixels")(over_rows(columns_, rows_, batch.size()), images, columns_,
                                        rows_, upload_maps(batch), panels, wide, tall, add ? 1 : 0);
}

void PairKernels::to_cells(std::span<const PlacedView> batch, const cl::Buffer& images,
                           const cl::Buffer& panels) {
  const auto [wide, tall] = largest_panel(batch);
  area_kernel("pixels_to_cells")(over_rows(wide, tall, batch.size()), panels, wide, tall,
                                 upload_maps(batch), images, columns_, rows_);
}

void PairKernels::take(const PairSlab& slab) {
  slab_ = slab;
  summed_axis_.reset();
}

cl::Event PairKernels::forward(std::span<const PlacedView> batch, const cl::Buffer& images,
                               bool add) {
  const ViewPanel& first = *batch.front().view;
  const Panels panels = upload_panels(batch);
  if (!first.is_resampled) return project(panels, first.line_axis, images, add ? 1 : 0);
  const cl::Buffer& cells =
      room(cells_, sizeof(float) * panels.columns * panels.rows * batch.size());
  project(panels, first.line_axis, cells, 0);
  return to_pixels(batch, cells, images, add);
}

cl::Event PairKernels::adjoint(std::span<const PlacedView> batch, const cl::Buffer& images,
                               const PairSlab& slab, bool add) {
  const ViewPanel& first = *batch.front().view;
  const Panels panels = upload_panels(batch);
  const Box box = box_of(slab, first.line_axis);
  if (!first.is_resampled) return backproject(panels, images, slab.voxels, box, add ? 1 : 0);
  const cl::Buffer& cells =
      room(cells_, sizeof(float) * panels.columns * panels.rows * batch.size());
  to_cells(batch, images, cells);
  return backproject(panels, cells, slab.voxels, box, add ? 1 : 0);
}

void PairKernels::sum_lines(const Box& box) {
  const SumsLayout layout = line_sums(forward_.kernel, runtime_.info(), box.size);
  const bool is_gpu = forward_.kernel == PairKernel::gpu;
  const int strips = divide_up(box.size[0], ocl::vector_lanes(runtime_.info()));
  kernel(Direction::forward, is_gpu ? "sum_lines" : "sum_strips")(
      is_gpu ? runtime_.over(box.size[0], box.size[1]) : grouped(strips, box.size[1], 1),
      room(lines_, layout.bytes), layout.pitch, slab_.voxels, box);
}

cl::Event PairKernels::project(const Panels& panels, int line_axis, const cl::Buffer& images,
                               int add) {
  const auto& [table, views, columns, rows] = panels;
  const DeviceInfo& device = runtime_.info();
  const Box box = box_of(slab_, line_axis);
  if (forward_.kernel == PairKernel::portable) {
    return kernel(Direction::forward, "forward_plainly")(
        runtime_.over(columns, rows, views), images, columns, rows, table, slab_.voxels, box, add);
  }
  if (summed_axis_ != line_axis) sum_lines(box);
  summed_axis_ = line_axis;
  const int pitch = line_sums(forward_.kernel, device, box.size).pitch;
  if (forward_.kernel == PairKernel::gpu) {
    const ocl::Launch launch = grouped(std::size_t{32} * divide_up(columns, forward_.group_x),
                                       views, divide_up(rows, forward_.run), 32, forward_.group_y);
    return kernel(Direction::forward, "forward_by_tiles")(launch, images, columns, rows, table,
                                                          views, lines_.buffer, pitch, box, add);
  }
  // Tall bands and several views an item are fastest, as long as each core gets a few items.
  const int lanes = ocl::vector_lanes(device);
  const int wanted = 4 * device.compute_units;
  const int cuts = std::max(divide_up(rows, forward_.run),
                            std::min(divide_up(device.compute_units, views), divide_up(rows, 32)));
  const int vectors = divide_up(rows, cuts * lanes);
  const int bands = divide_up(rows, vectors * lanes);
  const int views_an_item = std::clamp(views * bands / wanted, 1, forward_.group_y);
  return kernel(Direction::forward, "forward_by_bands")(
      grouped(divide_up(views, views_an_item), bands, 1), images, columns, rows, table, views,
      lines_.buffer, pitch, box, add,
      room(column_work_, band_bytes(forward_, device, columns, rows, views)), views_an_item,
      vectors);
}

cl::Event PairKernels::backproject(const Panels& panels, const cl::Buffer& images,
                                   const cl::Buffer& voxels, const Box& box, int add) {
  const auto& [table, views, columns, rows] = panels;
  const auto [size_x, size_y, size_z] = box.size;
  if (adjoint_.kernel == PairKernel::portable) {
    return kernel(Direction::adjoint, "adjoint_plainly")(runtime_.over(size_x, size_y, size_z),
                                                         voxels, box, table, views, images, columns,
                                                         rows, add);
  }
  const SumsLayout layout = column_sums(adjoint_.kernel, runtime_.info(), columns, rows, views);
  const cl::Buffer& sums = room(column_work_, layout.bytes);
  const bool is_gpu = adjoint_.kernel == PairKernel::gpu;
  const int lanes = ocl::vector_lanes(runtime_.info());
  kernel(Direction::adjoint, is_gpu ? "sum_columns" : "sum_strips_of_columns")(
      is_gpu ? runtime_.over(layout.pitch, views) : grouped(columns / lanes + 1, views, 1), sums,
      layout.pitch, table, images, columns, rows);
  const int runs = divide_up(size_z, adjoint_.run);
  return kernel(Direction::adjoint, is_gpu ? "adjoint_by_runs" : "adjoint_by_strips")(
      is_gpu ? grouped(size_x, size_y, runs, adjoint_.group_x, adjoint_.group_y)
             : grouped(size_y, divide_up(size_x, lanes), runs),
      voxels, box, table, views, sums, layout.pitch, columns, rows, add);
}

}  // namespace conecl::ct
