#include "reconstruction/ct/projectors/backprojector.hpp"

#include <algorithm>

#include "host/base/ranges.hpp"
#include "host/opencl/quirks.hpp"

namespace conecl::ct {

ocl::Launcher backprojection_kernel(Runtime& runtime, const KernelShape& shape) {
  const LaunchSettings& settings = shape.settings;
  ocl::Defines defines{
      {"GROUP_X", settings.group_x}, {"GROUP_Y", settings.group_y}, {"RUN", settings.run}};
  if (settings.uses_texture() && ocl::needs_images_macro(runtime.info())) {
    defines["__opencl_c_images"] = 1;
  }
  if (shape.helical && settings.kernel != Kernel::cpu && !settings.uses_tiles()) {
    defines["USE_TEXTURE"] = settings.uses_texture();
    return runtime.kernel("ct/projectors/backproject_wedges.cl", "backproject", defines);
  }
  if (settings.kernel == Kernel::coalesced) {
    return runtime.kernel("ct/projectors/backproject_coalesced.cl", "backproject", defines);
  }
  defines.insert(
      {{"UPRIGHT", shape.upright}, {"SEGMENT", shape.segment}, {"HELICAL", shape.helical}});
  if (settings.kernel == Kernel::cpu) {
    // A CPU that reports narrow vectors is not one of the x86 kinds, or is simulating that.
    defines.insert({{"LANES", lanes_of(settings, runtime.info())},
                    {"PORTABLE", runtime.info().float_lanes < 8},
                    {"PAIRS", settings.pairs}});
    return runtime.kernel("ct/projectors/cpu/backproject.cl", "backproject", defines);
  }
  defines.insert({{"BATCH", round_up(std::max(settings.batch, shape.most_views), 32)},
                  {"MAX_REGISTERS", settings.registers},
                  {"USE_TEXTURE", settings.uses_texture()},
                  {"USE_TILES", settings.uses_tiles()}});
  if (settings.uses_tiles()) {
    defines.insert({{"PAIRS", settings.pairs},
                    {"DIRECT_COPY", settings.direct_copy},
                    {"ROW_STEP", shape.row_step},
                    {"TILE_COLUMNS", shape.tile_columns},
                    {"TILE_ROWS", shape.tile_rows},
                    {"TILE_PITCH", shape.tile_pitch}});
  }
  return runtime.kernel("ct/projectors/backproject_blocks.cl", "backproject", defines);
}

Backprojector::Backprojector(Runtime& runtime, const KernelShape& shape,
                             const VoxelGeometry& geometry, Range band, slabs::StageClock& clock)
    : runtime_(runtime),
      clock_(clock),
      shape_(shape),
      size_(geometry.size),
      band_(band),
      layout_(shape.layout(geometry.columns, band.count)),
      kernel_(backprojection_kernel(runtime, shape)) {}

cl::Buffer Backprojector::make_views(int count) const {
  return runtime_.zeroed_buffer(layout_.bytes(count));
}

cl::Buffer Backprojector::upload_matrices(std::span<const VoxelMatrix> matrices) const {
  std::vector<float> floats;
  for (const VoxelMatrix& matrix : matrices) {
    const auto add_row = [&](const MatrixRow& row, int origin) {
      for (int axis = 0; axis < 3; ++axis) {
        floats.push_back(row.slope[axis] - origin * matrix.w.slope[axis]);
      }
      floats.push_back(row.constant - origin * matrix.w.constant);
    };
    add_row(matrix.u, layout_.middle_column());
    add_row(matrix.v, band_.first + layout_.middle_row());
    add_row(matrix.w, 0);
  }
  return runtime_.upload(floats);
}

cl::Event Backprojector::arrange(const cl::Buffer& images, const cl::Event& arrived, int count,
                                 const cl::Buffer& views, int first_view) {
  const int rows_per_item = shape_.by_columns() ? 32 : 4;
  ocl::Launcher kernel =
      runtime_.kernel("ct/projectors/arrange.cl", "arrange",
                      {{"BY_COLUMNS", shape_.by_columns()}, {"ROWS_PER_ITEM", rows_per_item}});
  ocl::Launch launch =
      runtime_.over(layout_.columns, divide_up(layout_.rows, rows_per_item), count);
  launch.after = {arrived};
  return clock_.count(&StageSeconds::prepare, kernel(launch, images, views, layout_, first_view));
}

cl::Event Backprojector::add(const ViewBatch& batch, DeviceSlab& slab) {
  const Range touched = slab.is_new ? slab.slices : overlap(slab.slices, batch.reach);
  if (touched.count == 0) return {};
  const int texture_views = shape_.settings.texture_views(batch.count);
  if (shape_.settings.uses_texture()) copy_to_images(batch.views, texture_views);
  SlabArgument part = describe(slab);
  cl::Event done;
  for (const Range slices : cut_into(touched, slices_per_launch(batch.count))) {
    part.first_slice = slices.first - slab.slices.first;
    part.end_slice = part.first_slice + slices.count;
    const auto run = [&](const auto&... more) {
      return kernel_(cover(slices.count), slab.voxels, part, batch.views, layout_, batch.matrices,
                     batch.count, more...);
    };
    done = clock_.count(&StageSeconds::backproject,
                        shape_.settings.uses_texture() ? run(images_, texture_views) : run());
  }
  slab.is_new = false;
  return done;
}

cl::Event Backprojector::add_truncated_border(const ViewBatch& batch, const DeviceSlab& slab) {
  ocl::Launcher kernel =
      runtime_.kernel("ct/projectors/truncated_border.cl", "add_truncated_border",
                      {{"BY_COLUMNS", shape_.by_columns()}});
  const ocl::Launch launch = runtime_.over(size_[0], size_[1]);
  return clock_.count(&StageSeconds::backproject,
                      kernel(launch, slab.voxels, describe(slab), batch.views, layout_,
                             batch.matrices, batch.count));
}

Backprojector::SlabArgument Backprojector::describe(const DeviceSlab& slab) const {
  return {.size_x = size_[0],
          .size_y = size_[1],
          .first_slice = 0,
          .end_slice = slab.slices.count,
          .corner_x = -0.5F * (size_[0] - 1),
          .corner_y = -0.5F * (size_[1] - 1),
          .corner_z = slab.slices.first - 0.5F * (size_[2] - 1),
          .start = slab.start,
          .is_new = slab.is_new ? 1 : 0};
}

ocl::Launch Backprojector::cover(int slices) const {
  const LaunchSettings& settings = shape_.settings;
  const std::size_t x = settings.group_x;
  const std::size_t y = settings.group_y;
  std::array<std::size_t, 3> group{x * y, 1, 1};
  if (settings.kernel == Kernel::coalesced) group = {x, y, 1};
  if (settings.kernel == Kernel::cpu) group = {1, 1, 1};
  return {.items = {divide_up<std::size_t>(size_[0], x) * group[0],
                    divide_up<std::size_t>(size_[1], y) * group[1],
                    divide_up<std::size_t>(slices, settings.run)},
          .group = group};
}

// A GPU that drives a display is reset when one launch takes seconds.
int Backprojector::slices_per_launch(int views) const {
  const int run = shape_.settings.run;
  if (runtime_.info().type == DeviceType::cpu) return round_up(size_[2], run);
  const double updates = runtime_.info().compute_units * double{1 << 27};
  const double runs = updates / views / size_[0] / size_[1] / run;
  return run * static_cast<int>(std::clamp<double>(runs, 1, max_side));
}

void Backprojector::copy_to_images(const cl::Buffer& views, int count) {
  const std::size_t width = layout_.pitch;
  const std::size_t height = layout_.view_floats / layout_.pitch;
  if (image_layers_ < std::max(count, 2)) {
    image_layers_ = std::max(count, 2);  // Some drivers take an array of one for a plain image.
    cl_int status = CL_SUCCESS;
    images_ = cl::Image2DArray(runtime_.context(), CL_MEM_READ_ONLY, {CL_R, CL_FLOAT},
                               image_layers_, width, height, 0, 0, nullptr, &status);
    ocl::check(status, "allocating images");
  }
  if (count == 0) return;
  cl::Event copied;
  ocl::check(runtime_.compute_queue().enqueueCopyBufferToImage(
                 views, images_, 0, {0, 0, 0}, {width, height, static_cast<std::size_t>(count)},
                 nullptr, &copied),
             "copying views to images");
  clock_.count(&StageSeconds::backproject, copied);
}

}  // namespace conecl::ct
