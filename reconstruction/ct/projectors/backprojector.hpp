#pragma once

#include "host/opencl/runtime.hpp"
#include "reconstruction/ct/projectors/kernel_shape.hpp"
#include "reconstruction/slabs/stage_clock.hpp"

namespace conecl::ct {

/// Filtered views on the device, with their matrices.
struct ViewBatch {
  cl::Buffer views;
  cl::Buffer matrices;
  int count = 0;
  Range reach{0, max_side};  ///< They add nothing to the slices beyond these.
};

/// Some slices of the volume on the device.
struct DeviceSlab {
  cl::Buffer voxels;
  Range slices;
  float start = 0;     ///< What a voxel holds before its first view.
  bool is_new = true;  ///< No view has been added, so the buffer's content means nothing yet.
};

/// Runs one backprojection kernel over batches of views. Everything goes to the compute queue.
class Backprojector {
 public:
  /// The views hold only the rows `band` of the geometry's detector.
  Backprojector(Runtime& runtime, const KernelShape& shape, const VoxelGeometry& geometry,
                Range band, slabs::StageClock& clock);

  const ViewLayout& layout() const { return layout_; }

  /// Room for views, with the zero borders in place.
  cl::Buffer make_views(int count) const;
  cl::Buffer upload_matrices(std::span<const VoxelMatrix> matrices) const;

  /// Copies tight float images, filtered elsewhere, into `views` from its view `first_view` on.
  cl::Event arrange(const cl::Buffer& images, const cl::Event& arrived, int count,
                    const cl::Buffer& views, int first_view);

  /// Adds a batch of at most settings.batch views to a slab. If it misses, the event is null.
  cl::Event add(const ViewBatch& batch, DeviceSlab& slab);

  /// After add, turns its result into that of RabbitCT version 1, which truncates coordinates.
  cl::Event add_truncated_border(const ViewBatch& batch, const DeviceSlab& slab);

 private:
  // The struct Slab of slab.cl.
  struct SlabArgument {
    cl_int size_x, size_y, first_slice, end_slice;
    cl_float corner_x, corner_y, corner_z, start;
    cl_int is_new;
  };

  SlabArgument describe(const DeviceSlab& slab) const;
  ocl::Launch cover(int slices) const;
  int slices_per_launch(int views) const;
  void copy_to_images(const cl::Buffer& views, int count);

  Runtime& runtime_;
  slabs::StageClock& clock_;
  KernelShape shape_;
  std::array<int, 3> size_;
  Range band_;
  ViewLayout layout_;
  ocl::Launcher kernel_;
  cl::Image2DArray images_;
  int image_layers_ = 0;
};

/// Compiles the kernel of a shape, which a Backprojector then finds ready.
ocl::Launcher backprojection_kernel(Runtime& runtime, const KernelShape& shape);

}  // namespace conecl::ct
