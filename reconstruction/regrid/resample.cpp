#include "reconstruction/regrid/resample.hpp"

#include "host/base/ranges.hpp"
#include "host/memory/memory_budget.hpp"
#include "host/threads/heartbeat.hpp"
#include "reconstruction/regrid/sampling_answer.hpp"
#include "reconstruction/slabs/downloader.hpp"
#include "reconstruction/slabs/progress.hpp"
#include "reconstruction/slabs/retry.hpp"
#include "reconstruction/slabs/uploader.hpp"

namespace conecl::regrid {
namespace {

using slabs::DeviceSlices;

constexpr int result_buffers = 2;

struct SliceBytes {
  SliceBytes(const StreamedVolume& volume, const Sampling& sampling)
      : source(volume.grid.slice_voxels() * bytes_per_pixel(volume.type)),
        result(sampling.grid.slice_voxels() * bytes_per_pixel(sampling.result_type(volume.type))) {}

  std::uint64_t source;
  std::uint64_t result;
};

struct ResamplePlan {
  slabs::UploadPlan upload;
  int thickness = 1;  ///< Of the result's slabs.
  int piece = 1;      ///< Slices of those that cross the bus together.

  std::uint64_t source_memory(const DeviceInfo& device, const SliceBytes& bytes) const {
    return upload.slices_held(device) * bytes.source;
  }
  std::uint64_t result_memory(const DeviceInfo& device, const SliceBytes& bytes) const {
    const int pinned = device.discrete ? ocl::pinned_blocks * piece : 0;
    return (result_buffers * thickness + pinned) * bytes.result;
  }
  std::uint64_t memory(const DeviceInfo& device, const SliceBytes& bytes) const {
    return source_memory(device, bytes) + result_memory(device, bytes);
  }
};

ResamplePlan plan_resampling(const DeviceInfo& device, const SliceBytes& bytes,
                             const Sampling& sampling, int slices, std::uint64_t budget) {
  ResamplePlan plan;
  const std::uint64_t least = plan.memory(device, bytes);
  if (least > budget) ocl::refuse_budget(budget, least, sampling.grid.size);
  const auto fitting = [&](std::uint64_t each, std::uint64_t slice, int most) -> int {
    return std::clamp<std::uint64_t>(
        std::min(1 + (budget - least) / 2 / each, device.max_buffer / slice), 1, most);
  };
  const auto piece_of = [](int thickness, std::uint64_t slice) -> int {
    return std::clamp<std::uint64_t>((32 << 20) / slice, 1, thickness);
  };
  const int held = fitting(plan.source_memory(device, bytes), bytes.source, sampling.box.size[2]);
  plan.thickness = fitting(plan.result_memory(device, bytes), bytes.result, slices);
  plan.piece = piece_of(plan.thickness, bytes.result);
  if (sampling.steps[0].z != 0 || sampling.steps[1].z != 0) {
    // Each slab of the result meets most of the source's, so both are as thick as can be.
    plan.upload = {held, piece_of(std::max(1, held / 2), bytes.source)};
  } else {
    const int piece = piece_of(held, bytes.source);
    plan.upload = {piece, piece};
    plan.thickness =
        static_cast<int>(std::clamp<double>(piece / std::abs(sampling.steps[2].z), 1, plan.piece));
    plan.piece = plan.thickness;
  }
  return plan;
}

// The kernel's places have 32 bits of fraction.
std::vector<cl_long> fixed_point_map(const Sampling& sampling) {
  std::vector<cl_long> map;
  for (const Vec3& vector : sampling.sample_lattice()) {
    for (int axis = 0; axis < 3; ++axis) map.push_back(std::llround(vector[axis] * 0x1p32));
  }
  return map;
}

cl_int4 vector_of(const Index& index) { return {{index[0], index[1], index[2], 0}}; }

cl_int4 block_of(const Grid& grid, Range slices) {
  return {{grid.size[0], grid.size[1], slices.first, slices.count}};
}

class SlabSampler {
 public:
  SlabSampler(Runtime& runtime, const StreamedVolume& source, const Sampling& sampling)
      : runtime_(runtime),
        source_(source.grid),
        sampling_(sampling),
        kernel_(runtime.kernel("regrid/sample.cl",
                               sampling.copies() ? "copy_voxels" : "average_samples",
                               {{"VOXEL_TYPE", static_cast<int>(source.type)}})),
        map_(fixed_point_map(sampling)),
        map_on_device_(runtime.upload(map_)) {
    for (int axis = 0; axis < 3; ++axis)
      last_[axis] = sampling.box.first[axis] + sampling.box.size[axis] - 1;
  }

  /// The slices of the source that a slab reads, in the kernel's own arithmetic. Never empty.
  Range needed(Range slab) const {
    const std::array<Range, 3> voxels{
        {{0, sampling_.grid.size[0]}, {0, sampling_.grid.size[1]}, slab}};
    cl_long low = map_[2], high = map_[2];
    for (int axis = 0; axis < 3; ++axis) {
      const cl_long step = map_[3 * axis + 5], samples = sampling_.samples[axis];
      const cl_long first = step * samples * voxels[axis].first;
      const cl_long last = step * (samples * voxels[axis].end() - 1);
      low += std::min(first, last);
      high += std::max(first, last);
    }
    const auto slice = [&](cl_long place) -> int {
      return std::clamp<cl_long>(place >> 32, sampling_.box.first[2], last_[2]);
    };
    return {slice(low), slice(high + 0xffffffff) - slice(low) + 1};
  }

  cl::Event add(const DeviceSlices& held, const DeviceSlices& slab) {
    const Grid& grid = sampling_.grid;
    const Range all = needed(slab.slices);
    const bool is_first = held.slices.first == all.first, is_last = held.slices.end() == all.end();
    const auto within = [&](int axis) {
      return is_first || is_last ? Range{0, grid.size[axis]}
                                 : meeting(axis, held.slices, slab.slices);
    };
    const Range columns = within(0), rows = within(1);
    const auto launch = [&](const auto&... more) {
      return kernel_(runtime_.over(columns.count, rows.count, slab.slices.count), held.voxels,
                     slab.voxels, map_on_device_, vector_of(sampling_.box.first), vector_of(last_),
                     block_of(source_, held.slices), block_of(grid, slab.slices),
                     cl_int4{{columns.first, rows.first, columns.end(), rows.end()}}, more...);
    };
    if (sampling_.copies()) return launch();
    return launch(vector_of(sampling_.samples), cl_int{sampling_.fill.has_value()},
                  sampling_.fill.value_or(0.0F), cl_int{is_first}, cl_int{is_last});
  }

 private:
  // The columns or rows of a slab that may read the slices `held`, with some to spare. Never empty.
  Range meeting(int axis, Range held, Range slab) const {
    const int size = sampling_.grid.size[axis], across = sampling_.grid.size[1 - axis];
    const double rise = sampling_.steps[axis].z;
    if (rise == 0) return {0, size};
    const double rise_across = sampling_.steps[1 - axis].z, rise_along = sampling_.steps[2].z;
    const double offset = sampling_.origin.z + rise_across * (across - 1) / 2 +
                          rise_along * (slab.first + (slab.count - 1) / 2.0);
    const double reach =
        (std::abs(rise_across) * across + std::abs(rise_along) * slab.count + held.count) / 2 + 1;
    const double middle = (held.first + (held.count - 1) / 2.0 - offset) / rise;
    const auto voxel = [&](double side) {
      return static_cast<int>(
          std::clamp(middle + side * (reach / std::abs(rise) + 2), 0.0, size - 1.0));
    };
    return {voxel(-1), voxel(1) - voxel(-1) + 1};
  }

  Runtime& runtime_;
  Grid source_;
  Sampling sampling_;
  Index last_{};
  ocl::Launcher kernel_;
  std::vector<cl_long> map_;
  cl::Buffer map_on_device_;
};

int resample_unwritten(Runtime& runtime, const StreamedVolume& source, const Sampling& sampling,
                       Range slices, const ResamplePlan& plan, slabs::SlabTarget& target,
                       const Observer& observer) {
  const auto written = static_cast<int>(target.written());
  const ocl::DrainOnExit drain(runtime);
  SlabSampler sampler(runtime, source, sampling);
  const slabs::HostVolume input{{source.grid, source.type, std::cref(source.read)}};
  slabs::SlabUploader uploader(runtime, input, plan.upload);
  slabs::SlabDownloader downloader(runtime, target, result_buffers, plan.piece);
  const auto parts = cut_into({slices.first + written, slices.count - written}, plan.thickness);
  for (const Range part : parts) {
    const DeviceSlices slab{downloader.next_buffer(part.count), part};
    uploader.upload(
        sampler.needed(part), [&](const DeviceSlices& held) { return sampler.add(held, slab); },
        slabs::part_of(observer, 1.0 * (part.first - slices.first) / slices.count,
                       1.0 * part.count / slices.count));
    downloader.send(slab, ocl::compute_after(runtime, {}), part);
  }
  downloader.finish();
  return static_cast<int>(parts.size());
}

}  // namespace

int resample(const Device& device, const StreamedVolume& source, const Sampling& sampling,
             Range slices, const WriteSlices& write, std::uint64_t memory,
             const Observer& observer) {
  const Heartbeat beating(observer);
  const SliceBytes bytes(source, sampling);
  const auto plan_within = [&](std::uint64_t budget) {
    return plan_resampling(device.info(), bytes, sampling, slices.count, budget);
  };
  ResamplePlan plan = plan_within(ocl::memory_budget(device.info(), memory));
  Runtime& runtime = device.runtime();
  ocl::require(runtime, sampling_answer(device, source.type, sampling.copies()));
  slabs::SlabTarget target(bytes.result, write);
  int count = 0;
  const auto attempt = [&] {
    count = resample_unwritten(runtime, source, sampling, slices, plan, target, beating.observer());
  };
  slabs::retry_in_less_memory(runtime,
                              {.attempt = attempt,
                               .memory = [&] { return plan.memory(device.info(), bytes); },
                               .replan = [&](std::uint64_t budget) { plan = plan_within(budget); }},
                              observer);
  return count;
}

std::vector<float> resampled(const Device& device, const StreamedVolume& source,
                             const Sampling& sampling, std::uint64_t memory,
                             const Observer& observer) {
  const Grid& grid = sampling.grid;
  const PixelType type = sampling.result_type(source.type);
  std::vector<float> values(grid.voxels());
  const auto keep = [&](int first, std::span<const std::byte> voxels) {
    convert_to_float(voxels, type,
                     std::span(values).subspan(grid.slice_voxels() * first,
                                               voxels.size() / bytes_per_pixel(type)));
  };
  resample(device, source, sampling, {0, grid.size[2]}, keep, memory, observer);
  return values;
}

std::uint64_t least_memory(const DeviceInfo& device, const StreamedVolume& source,
                           const Sampling& sampling) {
  return ResamplePlan().memory(device, {source, sampling});
}

}  // namespace conecl::regrid
