#include <conecl/surface.hpp>

#include "host/fail.hpp"
#include "host/host_array.hpp"
#include "host/integers.hpp"
#include "host/memory_budget.hpp"
#include "host/parallel.hpp"
#include "host/staging.hpp"
#include "host/text.hpp"
#include "reconstruction/surface/level.hpp"
#include "reconstruction/surface/slab_mesher.hpp"

namespace conecl {
namespace {

constexpr std::size_t upload_bytes = std::size_t{32} << 20;
constexpr int upload_depth = 2;

struct SlabPlan {
  int thickness = 0;
  int upload_slices = 0;
  std::uint64_t mesh_bytes = 0;  ///< What is left on the device for pieces of the mesh.
};

SlabPlan plan_slabs(const DeviceInfo& device, const StreamedVolume& volume, std::uint64_t memory) {
  const std::uint64_t slice = volume.grid.slice_voxels() * bytes_per_pixel(volume.type);
  const std::uint64_t budget = memory_budget(device, memory);
  const int upload_slices =
      std::max<int>(1, std::min<std::uint64_t>(upload_bytes, budget / 16) / slice);
  const auto need = [&](int thickness) {
    const int travelling = device.discrete ? upload_depth * std::min(upload_slices, thickness) : 0;
    return slice * (thickness + travelling) +
           SlabMesher::working_memory(device, volume.grid, volume.type, thickness);
  };
  // A quarter is kept for the mesh.
  int thickness = volume.grid.size[2];
  while (thickness > 0 &&
         (need(thickness) > budget / 4 * 3 || slice * thickness > device.max_buffer)) {
    --thickness;
  }
  if (thickness == 0) {
    fail(
        "meshing slices of {} x {} voxels needs {} of memory, with {} in one buffer, but may use "
        "{}",
        volume.grid.size[0], volume.grid.size[1],
        format_bytes(std::min(need(1), need(volume.grid.size[2])) / 3 * 4 + 8), format_bytes(slice),
        format_bytes(budget));
  }
  return {thickness, std::min(upload_slices, thickness), budget - need(thickness)};
}

/// Brings slabs to the device. A volume of one slab is read once, however often it is visited.
class SlabFeed {
 public:
  /// `in_memory` is all the voxels if the host has them, and otherwise empty.
  SlabFeed(Runtime& runtime, const StreamedVolume& volume, std::span<const std::byte> in_memory,
           const SlabPlan& plan)
      : runtime_(runtime),
        volume_(volume),
        in_memory_(in_memory),
        plan_(plan),
        slice_bytes_(volume.grid.slice_voxels() * bytes_per_pixel(volume.type)),
        drain_(runtime) {}

  /// `visit` must be done with the slab when it returns.
  void for_each(const std::function<void(const DeviceSlices&)>& visit) {
    const int slices = volume_.grid.size[2];
    for (int first = 0; first < slices; first += plan_.thickness) {
      const Range wanted{first, std::min(plan_.thickness, slices - first)};
      if (slab_.slices != wanted) runtime_.info().discrete ? upload(wanted) : share(wanted);
      slab_.slices = wanted;
      visit(slab_);
    }
  }

 private:
  void share(Range slices) {
    slab_.voxels = cl::Buffer();
    const std::size_t bytes = slice_bytes_ * slices.count;
    if (!in_memory_.empty()) {
      slab_.voxels = borrow_array(runtime_, in_memory_.subspan(slice_bytes_ * slices.first, bytes));
      return;
    }
    if (room_.size() == 0) room_ = Pixels(PixelType::uint8, slice_bytes_ * plan_.thickness);
    volume_.read(slices.first, room_.bytes().first(bytes));
    slab_.voxels = borrow_array(runtime_, room_.bytes().first(bytes));
  }

  void upload(Range slices) {
    if (slab_.voxels() == nullptr) slab_.voxels = runtime_.buffer(slice_bytes_ * plan_.thickness);
    Uploader uploader(runtime_, slice_bytes_ * plan_.upload_slices, upload_depth);
    for (int done = 0; done < slices.count; done += plan_.upload_slices) {
      const std::size_t bytes = slice_bytes_ * std::min(plan_.upload_slices, slices.count - done);
      const auto fill = [&](std::span<std::byte> room) { volume_.read(slices.first + done, room); };
      uploader.send(bytes, fill, [&](const cl::Buffer& piece, const cl::Event& arrived) {
        const std::vector<cl::Event> waits{arrived};
        const cl::CommandQueue& queue = runtime_.compute_queue();
        cl::Event copied;
        check(queue.enqueueCopyBuffer(piece, slab_.voxels, 0, slice_bytes_ * done, bytes, &waits,
                                      &copied),
              "gathering a slab");
        check(queue.flush(), "gathering a slab");
        return copied;
      });
    }
  }

  Runtime& runtime_;
  const StreamedVolume& volume_;
  std::span<const std::byte> in_memory_;
  SlabPlan plan_;
  std::size_t slice_bytes_;
  Pixels room_;
  DeviceSlices slab_;
  DrainOnExit drain_;
};

Surface extract(const Device& device, const StreamedVolume& volume,
                std::span<const std::byte> in_memory, const SurfaceOptions& options,
                const Observer& observer) {
  const Grid& grid = volume.grid;
  validate(options, grid);
  const SlabPlan plan = plan_slabs(device.info(), volume, options.memory);
  SlabFeed feed(device.runtime(), volume, in_memory, plan);
  const int passes = options.level.kind == Level::Kind::absolute ? 1 : 2;
  double slices_done = 0;
  const auto report = [&](const DeviceSlices& slab) {
    observer.progress((slices_done += slab.slices.count) / passes / grid.size[2]);
  };

  double level = options.level.value;
  if (passes == 2) {
    LevelFinder finder(device.runtime(), volume.type, options.level);
    feed.for_each([&](const DeviceSlices& slab) {
      finder.add(slab.voxels, grid.slice_voxels() * slab.slices.count);
      report(slab);
    });
    level = finder.level(observer);
  }
  SlabMesher mesher(device.runtime(), grid, volume.type, level, options, {plan.mesh_bytes});
  feed.for_each([&](const DeviceSlices& slab) {
    mesher.add(slab);
    report(slab);
  });
  return mesher.finish(observer);
}

}  // namespace

Surface extract_surface(const Device& device, const Volume& volume, const SurfaceOptions& options,
                        const Observer& observer) {
  return extract_surface(device, volume.grid, volume.voxels.type(), volume.voxels.bytes(), options,
                         observer);
}

Surface extract_surface(const Device& device, const Grid& grid, PixelType type,
                        std::span<const std::byte> voxels, const SurfaceOptions& options,
                        const Observer& observer) {
  validate(grid);
  if (voxels.size() != grid.voxels() * bytes_per_pixel(type)) {
    fail("the volume holds {} voxels, but its grid has {}", voxels.size() / bytes_per_pixel(type),
         grid.voxels());
  }
  const auto read = [&](int first_slice, std::span<std::byte> out) {
    parallel_copy(voxels.subspan(voxels.size() / grid.size[2] * first_slice, out.size()),
                  out.data());
  };
  return extract(device, {grid, type, read}, voxels, options, observer);
}

Surface extract_surface(const Device& device, const StreamedVolume& volume,
                        const SurfaceOptions& options, const Observer& observer) {
  if (!volume.read) fail("the streamed volume has no read function");
  return extract(device, volume, {}, options, observer);
}

}  // namespace conecl
