#pragma once

#include <conecl/range.hpp>
#include <optional>

#include "host/opencl/runtime.hpp"
#include "reconstruction/ct/projectors/pair/pair_settings.hpp"
#include "reconstruction/ct/projectors/pair/panels.hpp"

namespace conecl::ct {

/// A view to project, and its place in an array of views.
struct PlacedView {
  const ViewPanel* view = nullptr;
  int image = 0;
};

/// Slices of the volume, in a buffer that holds those from `first_held` on.
struct PairSlab {
  cl::Buffer voxels;
  Range slices;
  int first_held = 0;
};

/// The launches of the matched pair on one device. All go to the compute queue. The views of a
/// batch are of one kind, and `add` keeps what the output holds.
class PairKernels {
 public:
  /// Compiles nothing until it is needed.
  PairKernels(Runtime& runtime, const std::array<int, 3>& volume, int columns, int rows,
              const PairSettings& forward, const PairSettings& adjoint);

  /// The slab that forward() projects from now on. It must not change meanwhile.
  void take(const PairSlab& slab);
  cl::Event forward(std::span<const PlacedView> batch, const cl::Buffer& images, bool add);
  cl::Event adjoint(std::span<const PlacedView> batch, const cl::Buffer& images,
                    const PairSlab& slab, bool add);

  /// The two halves of areas.cl alone. The panels lie packed, each as large as the batch's largest.
  cl::Event to_pixels(std::span<const PlacedView> batch, const cl::Buffer& panels,
                      const cl::Buffer& images, bool add);
  void to_cells(std::span<const PlacedView> batch, const cl::Buffer& images,
                const cl::Buffer& panels);

  /// Frees the working memory, which is otherwise kept for the next call.
  void release();

 private:
  // The struct Box of footprint.cl.
  struct Box {
    cl_long offset;
    std::array<cl_long, 3> strides;
    std::array<cl_int, 3> size;
    std::array<cl_float, 3> low;
  };
  struct Panels {
    cl::Buffer table;
    int count = 0;
    int columns = 0;
    int rows = 0;
  };
  struct Scratch {
    cl::Buffer buffer;
    std::uint64_t bytes = 0;
  };

  ocl::Launcher& kernel(Direction direction, const std::string& name);
  ocl::Launcher& area_kernel(const std::string& name);
  ocl::Launch over_rows(int columns, int rows, std::size_t views) const;
  const cl::Buffer& room(Scratch& scratch, std::uint64_t bytes);
  Box box_of(const PairSlab& slab, int line_axis) const;
  Panels upload_panels(std::span<const PlacedView> batch) const;
  cl::Buffer upload_maps(std::span<const PlacedView> batch) const;
  void sum_lines(const Box& box);
  cl::Event project(const Panels& panels, int line_axis, const cl::Buffer& images, int add);
  cl::Event backproject(const Panels& panels, const cl::Buffer& images, const cl::Buffer& voxels,
                        const Box& box, int add);

  Runtime& runtime_;
  std::array<int, 3> size_;
  int columns_;
  int rows_;
  PairSettings forward_;
  PairSettings adjoint_;
  std::map<std::string, ocl::Launcher> kernels_;
  PairSlab slab_;
  std::optional<int> summed_axis_;  ///< Along which `lines_` holds the slab's sums.
  Scratch lines_;
  Scratch column_work_;
  Scratch cells_;
};

}  // namespace conecl::ct
