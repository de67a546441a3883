#include "reconstruction/regrid/sampling_answer.hpp"

#include <fmt/core.h>

#include "reconstruction/regrid/resample.hpp"
#include "reconstruction/slabs/uploader.hpp"

namespace conecl::regrid {
namespace {

// Trilinear interpolation is exact for this, and every type holds its values at the voxels.
double ramps_at(const Vec3& at) { return 1 + 2 * at.x + at.y * (3 + at.z) + at.x * at.z + at.z; }

Vec3 index_of(std::size_t voxel, const Index& size) {
  const std::size_t row = voxel / size[0], slice = row / size[1];
  return {1.0 * (voxel % size[0]), 1.0 * (row % size[1]), 1.0 * slice};
}

double plain_sample(const Sampling& sampling, Vec3 at) {
  for (int axis = 0; axis < 3; ++axis) {
    const double first = sampling.box.first[axis];
    const double inside = std::clamp(at[axis], first, first + sampling.box.size[axis] - 1);
    if (sampling.fill && std::abs(inside - at[axis]) > 0.5) return *sampling.fill;
    at[axis] = inside;
  }
  return ramps_at(at);
}

double plain_voxel(const Sampling& sampling, const Vec3& index) {
  const Index& samples = sampling.samples;
  const int count = samples[0] * samples[1] * samples[2];
  double sum = 0;
  for (int sample = 0; sample < count; ++sample) {
    Vec3 at = sampling.origin;
    for (int axis = 0; axis < 3; ++axis) {
      const double within = (index_of(sample, samples)[axis] + 0.5) / samples[axis] - 0.5;
      at = at + (index[axis] + within) * sampling.steps[axis];
    }
    sum += plain_sample(sampling, at);
  }
  return sum / count;
}

double sampling_error(const Device& device, PixelType type, bool copies) {
  const Grid grid{{9, 6, 5}};
  Pixels voxels(type, grid.voxels());
  visit_pixel_type(type, [&]<typename T>(T /*zero*/) {
    for (std::size_t i = 0; i < voxels.size(); ++i)
      voxels.as<T>()[i] = static_cast<T>(ramps_at(index_of(i, grid.size)));
  });
  Changes changes{.crop = Box{{1, 0, 1}, {7, 6, 4}}, .flip = {true}, .turns = {{0, 90}}};
  if (!copies) {
    changes.turns = {{0, 71}, {2, 17}};
    changes.voxel = Vec3{1.3, 0.9, 1.7};
    changes.fill = -7;
  }
  const Sampling sampling = sampling_for(grid, changes);
  std::vector<double> expected(sampling.grid.voxels());
  for (std::size_t i = 0; i < expected.size(); ++i)
    expected[i] = plain_voxel(sampling, index_of(i, sampling.grid.size));
  const auto source = slabs::HostVolume::of({grid, type, voxels.bytes()});
  // Little memory, so that a slab is put together from several of the source's.
  const std::uint64_t memory = 2 * least_memory(device.info(), source, sampling);
  return ocl::worst_error(resampled(device, source, sampling, memory, {}), expected);
}

}  // namespace

ocl::KnownAnswer sampling_answer(const Device& device, PixelType type, bool copies) {
  return {.what = "the resampling of volumes",
          .variant = fmt::format("{} {}", to_string(type), copies),
          .limit = copies ? 0 : 1e-4,
          .error = [=, &device] { return sampling_error(device, type, copies); }};
}

}  // namespace conecl::regrid
