#include "reconstruction/ct/projectors/pair/pair_worker.hpp"

#include "host/base/integers.hpp"
#include "host/base/ranges.hpp"
#include "host/memory/host_array.hpp"
#include "host/opencl/pacer.hpp"
#include "host/threads/parallel.hpp"

namespace conecl::ct {
namespace {

// The same views, as they lie in a buffer that holds only them.
std::vector<PlacedView> packed(std::span<const PlacedView> batch) {
  std::vector<PlacedView> moved;
  for (const PlacedView& placed : batch)
    moved.push_back({placed.view, static_cast<int>(moved.size())});
  return moved;
}

// Keeps no buffer of the caller's beyond a call, and leaves no launch running on it.
class SlabInUse {
 public:
  SlabInUse(Runtime& runtime, PairKernels& kernels, const PairSlab& slab)
      : drain_(runtime), kernels_(kernels) {
    kernels.take(slab);
  }
  SlabInUse(const SlabInUse&) = delete;
  SlabInUse& operator=(const SlabInUse&) = delete;
  ~SlabInUse() { kernels_.take({}); }

 private:
  ocl::DrainOnExit drain_;
  PairKernels& kernels_;
};

}  // namespace

PairWorker::PairWorker(const Device& device, const Geometry& geometry, const Grid& grid,
                       const PairSettings& forward, const PairSettings& adjoint)
    : device_(device),
      grid_(grid),
      view_pixels_(std::size_t{1} * geometry.columns * geometry.rows),
      forward_(forward),
      adjoint_(adjoint),
      kernels_(device.runtime(), grid.size, geometry.columns, geometry.rows, forward, adjoint) {}

void PairWorker::replan(const PairJob& job, std::uint64_t budget) {
  kernels_.release();
  plan_ = plan_pair(device_.info(), job, forward_, adjoint_, budget);
}

std::vector<std::span<const PlacedView>> PairWorker::batches(std::span<const PlacedView> views,
                                                             Direction direction, int most) const {
  most = std::min(most, settings(direction).batch);
  std::vector<std::span<const PlacedView>> all;
  while (!views.empty()) {
    const auto differs = [&](const PlacedView& v) {
      return v.view->kind() != views[0].view->kind();
    };
    const int alike = static_cast<int>(std::ranges::find_if(views, differs) - views.begin());
    for (const Range part : cut_into({0, alike}, most))
      all.push_back(views.subspan(part.first, part.count));
    views = views.subspan(alike);
  }
  return all;
}

void PairWorker::forward(const cl::Buffer& volume, std::span<const PlacedView> views,
                         const cl::Buffer& images, const Observer& observer) {
  Runtime& runtime = device_.runtime();
  ocl::Pacer pacer(runtime);
  double done = 0;
  for (const Range slices : cut_into({0, grid_.size[2]}, plan_.slabs.thickness)) {
    const SlabInUse use(runtime, kernels_, {volume, slices});
    for (const auto batch : batches(views, Direction::forward, plan_.batch)) {
      pacer.add(kernels_.forward(batch, images, slices.first > 0));
      done += 1.0 * slices.count * batch.size();
      observer.progress(done / grid_.size[2] / views.size());
    }
    runtime.finish();
  }
}

void PairWorker::adjoint(const cl::Buffer& images, std::span<const PlacedView> views,
                         const cl::Buffer& volume, const Observer& observer) {
  Runtime& runtime = device_.runtime();
  const ocl::DrainOnExit drain(runtime);
  ocl::Pacer pacer(runtime);
  double done = 0;
  for (const Range slices : cut_into({0, grid_.size[2]}, plan_.slabs.thickness)) {
    for (const auto batch : batches(views, Direction::adjoint, plan_.batch)) {
      pacer.add(kernels_.adjoint(batch, images, {volume, slices}, batch.data() != views.data()));
      done += 1.0 * slices.count * batch.size();
      observer.progress(done / grid_.size[2] / views.size());
    }
  }
  runtime.finish();
}

void PairWorker::collect(const cl::Buffer& from, const cl::Event& ready,
                         std::span<const PlacedView> batch, std::span<float> images,
                         bool add) const {
  const std::size_t bytes = sizeof(float) * view_pixels_;
  const auto take = [&](std::size_t offset, std::span<const std::byte> piece) {
    parallel_for(piece.size() / bytes, [&](std::size_t i) {
      const std::span<const std::byte> image = piece.subspan(i * bytes, bytes);
      float* const target = &images[batch[offset / bytes + i].image * view_pixels_];
      if (!add) return streaming_copy(image, reinterpret_cast<std::byte*>(target));
      const auto* const values = reinterpret_cast<const float*>(image.data());
      std::transform(values, values + view_pixels_, target, target, std::plus());
    });
  };
  ocl::download_in_pieces(device_.runtime(), from, ready, bytes * batch.size(),
                          bytes * divide_up(plan_.transfer, 2), take);
}

void PairWorker::forward(const slabs::DeviceSlices& slab,
                         const std::function<std::span<const PlacedView>()>& next,
                         std::span<float> images, const std::function<void(int)>& done) {
  Runtime& runtime = device_.runtime();
  const std::size_t bytes = sizeof(float) * view_pixels_ * plan_.transfer;
  // One batch travels while the next is projected.
  std::array buffers{runtime.buffer(bytes), runtime.buffer(bytes)};
  const SlabInUse use(runtime, kernels_, {slab.voxels, slab.slices, slab.slices.first});
  for (auto views = next(); !views.empty(); views = next()) {
    const auto parts = batches(views, Direction::forward, plan_.transfer);
    std::array<cl::Event, 2> ready;
    for (std::size_t i = 0; i <= parts.size(); ++i) {
      if (i < parts.size())
        ready[i % 2] = kernels_.forward(packed(parts[i]), buffers[i % 2], false);
      if (i == 0) continue;
      collect(buffers[1 - i % 2], ready[1 - i % 2], parts[i - 1], images, slab.slices.first > 0);
      done(static_cast<int>(parts[i - 1].size()));
    }
  }
}

void PairWorker::adjoint(std::span<const float> images, std::span<const PlacedView> views,
                         Range slices, std::span<float> volume,
                         const std::function<void(int)>& done) {
  Runtime& runtime = device_.runtime();
  const std::span target =
      volume.subspan(grid_.slice_voxels() * slices.first, grid_.slice_voxels() * slices.count);
  const std::size_t bytes = sizeof(float) * view_pixels_;
  ocl::OutputArray output(runtime, std::as_writable_bytes(target));
  ocl::Uploader uploader(runtime, bytes * plan_.transfer, 2);
  const ocl::DrainOnExit drain(runtime);
  cl::Event last;
  for (const auto batch : batches(views, Direction::adjoint, plan_.transfer)) {
    const auto fill = [&](std::span<std::byte> room) {
      parallel_for(batch.size(), [&](std::size_t i) {
        streaming_copy(std::as_bytes(images.subspan(batch[i].image * view_pixels_, view_pixels_)),
                       &room[i * bytes]);
      });
    };
    uploader.send(
        bytes * batch.size(), fill, [&](const cl::Buffer& piece, const cl::Event& arrived) {
          ocl::compute_after(runtime, arrived);
          return last =
                     kernels_.adjoint(packed(batch), piece, {output.buffer(), slices, slices.first},
                                      batch.data() != views.data());
        });
    done(static_cast<int>(batch.size()));
  }
  output.collect(last);
}

}  // namespace conecl::ct
