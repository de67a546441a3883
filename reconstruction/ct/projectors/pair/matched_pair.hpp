#pragma once

#include <conecl/projector.hpp>
#include <mutex>

#include "reconstruction/ct/projectors/pair/pair_worker.hpp"

namespace conecl::ct {

/// What stands behind a Projector: it checks each call, and shares it among the devices.
class MatchedPair {
 public:
  MatchedPair(std::span<const Device> devices, Geometry geometry, const Grid& grid,
              const ProjectorOptions& options = {}, const Observer& observer = {},
              const ForcedSettings& forced = {});

  const Geometry& geometry() const { return geometry_; }
  const Grid& grid() const { return grid_; }
  const std::vector<PairWorker>& workers() const { return workers_; }

  void forward(std::span<const float> volume, std::span<float> images,
               std::span<const int> subset = {}, const Observer& observer = {});
  /// The volume must hold floats.
  void forward(const slabs::HostVolume& volume, std::span<float> images,
               std::span<const int> subset = {}, const Observer& observer = {});
  void adjoint(std::span<const float> images, std::span<float> volume,
               std::span<const int> subset = {}, const Observer& observer = {});
  void apply(Direction direction, const DeviceArray& input, DeviceArray& output,
             std::span<const int> subset = {}, const Observer& observer = {});
  /// Between buffers of the first device. That of the views may be larger than they need.
  void apply(Direction direction, const cl::Buffer& input, const cl::Buffer& output,
             std::span<const int> subset);

 private:
  using Chunks = std::function<Range()>;

  void plan(std::uint64_t memory);
  std::vector<PlacedView> views_for(std::span<const int> subset, std::size_t pixels,
                                    std::size_t voxels) const;
  void apply_on(PairWorker& worker, Direction direction, const cl::Buffer& input,
                const cl::Buffer& output, std::span<const PlacedView> views,
                const Observer& observer);
  void run(const std::function<void(const Observer&)>& attempt, const Observer& observer);
  void share(int count, const std::function<int(const PairPlan&)>& most,
             const std::function<void(PairWorker&, const Chunks&, const Observer&)>& work,
             const Observer& observer);

  Geometry geometry_;
  Grid grid_;
  std::vector<ViewPanel> panels_;
  PairJob job_;
  std::vector<PairWorker> workers_;
  std::mutex turn_;
};

}  // namespace conecl::ct
