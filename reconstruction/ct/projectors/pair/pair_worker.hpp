#pragma once

#include <conecl/observer.hpp>

#include "reconstruction/ct/projectors/pair/pair_kernels.hpp"
#include "reconstruction/ct/projectors/pair/pair_plan.hpp"

namespace conecl::ct {

/// One device's part of a matched pair. It cuts its work into the batches of its plan. Lists of
/// views must have those of one kind together.
class PairWorker {
 public:
  PairWorker(const Device& device, const Geometry& geometry, const Grid& grid,
             const PairSettings& forward, const PairSettings& adjoint);

  const Device& device() const { return device_; }
  const PairPlan& plan() const { return plan_; }
  const PairSettings& settings(Direction direction) const {
    return direction == Direction::forward ? forward_ : adjoint_;
  }
  /// Throws TooLittleMemory.
  void replan(const PairJob& job, std::uint64_t budget);

  /// Between arrays on the device.
  void forward(const cl::Buffer& volume, std::span<const PlacedView> views,
               const cl::Buffer& images, const Observer& observer);
  void adjoint(const cl::Buffer& images, std::span<const PlacedView> views,
               const cl::Buffer& volume, const Observer& observer);

  /// Projects a slab into the host's images, for each list of views that `next` gives until one is
  /// empty. It adds to them unless the slab is the first. `done` counts the views.
  void forward(const slabs::DeviceSlices& slab,
               const std::function<std::span<const PlacedView>()>& next, std::span<float> images,
               const std::function<void(int)>& done);
  /// Makes some slices of the host's volume, at most the plan's thickness.
  void adjoint(std::span<const float> images, std::span<const PlacedView> views, Range slices,
               std::span<float> volume, const std::function<void(int)>& done);

 private:
  std::vector<std::span<const PlacedView>> batches(std::span<const PlacedView> views,
                                                   Direction direction, int most) const;
  void collect(const cl::Buffer& from, const cl::Event& ready, std::span<const PlacedView> batch,
               std::span<float> images, bool add) const;

  Device device_;
  Grid grid_;
  std::size_t view_pixels_;
  PairSettings forward_;
  PairSettings adjoint_;
  PairPlan plan_;
  PairKernels kernels_;
};

}  // namespace conecl::ct
