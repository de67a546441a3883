#include "reconstruction/surface/sweep_surface.hpp"

#include <deque>

#include "host/memory/memory_budget.hpp"
#include "reconstruction/surface/level.hpp"
#include "reconstruction/surface/surface_answers.hpp"

namespace conecl::surface {
namespace {

// The range and histogram of the chunks that all devices have finished.
struct FoundLevel {
  std::mutex mutex;
  std::unique_ptr<LevelFinder> finder;
};

// Each chunk has a finder of its own, so that one which is begun again is not counted twice.
class LevelVisitor final : public slabs::SlabVisitor {
 public:
  LevelVisitor(Runtime& runtime, const SweptVolume& volume, const Level& wanted, FoundLevel& found)
      : runtime_(runtime), volume_(volume), wanted_(wanted), found_(found) {}

  void begin(Range /*owned*/, std::uint64_t /*memory*/) override {
    chunk_ = std::make_unique<LevelFinder>(runtime_, volume_.type, wanted_);
  }
  void add(const slabs::DeviceSlices& slab) override {
    chunk_->add(slab.voxels, volume_.grid.slice_voxels() * slab.slices.count);
  }
  double end() override {
    const std::lock_guard lock(found_.mutex);
    if (found_.finder) chunk_->add(*found_.finder);
    found_.finder = std::move(chunk_);
    return 0;
  }
  void drop() override { chunk_.reset(); }

 private:
  Runtime& runtime_;
  const SweptVolume& volume_;
  Level wanted_;
  FoundLevel& found_;
  std::unique_ptr<LevelFinder> chunk_;
};

// Sweeps with a Visitor(runtime, arguments...) on each device.
template <typename Visitor, typename... Arguments>
void sweep_with(const SweptVolume& volume, Arguments&&... arguments) {
  std::deque<Visitor> visitors;
  std::vector<slabs::SlabVisitor*> pointers;
  for (const Device& device : volume.devices)
    pointers.push_back(&visitors.emplace_back(device.runtime(), arguments...));
  volume.sweep(pointers);
}

double find_level(const SweptVolume& volume, const Level& wanted, const Observer& observer) {
  if (wanted.kind == Level::Kind::absolute) return wanted.value;
  FoundLevel found;
  sweep_with<LevelVisitor>(volume, volume, wanted, found);
  return found.finder->level(observer);
}

}  // namespace

Surface sweep_surface(const SweptVolume& volume, const SurfaceOptions& options,
                      const TakeMeshPiece& take, const Observer& observer) {
  for (const Device& device : volume.devices) {
    Runtime& runtime = device.runtime();
    if (options.level.kind != Level::Kind::absolute)
      ocl::require(runtime, level_answer(runtime, volume.type, options.level.kind));
    ocl::require(runtime, marching_answer(runtime, volume.type, options.normals));
  }
  const double level = find_level(volume, options.level, observer);
  MeshTarget target{take};
  if (volume.devices.size() > 1)
    target.waiting_bytes = (options.memory > 0 ? options.memory : ocl::host_budget()) / 16;
  MeshGatherer gatherer(volume.grid, level, options, target);
  SeamRelay relay;
  sweep_with<SlabMesher>(volume, volume.grid, volume.type, level, options, gatherer,
                         volume.is_computed ? &relay : nullptr);
  return gatherer.finish(observer);
}

}  // namespace conecl::surface
