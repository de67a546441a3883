#include "engine/io/volume/voxel_encoder.hpp"

#include <algorithm>
#include <limits>

#include "engine/io/formats/formats.hpp"
#include "host/base/fail.hpp"
#include "host/base/integers.hpp"
#include "host/threads/parallel.hpp"

namespace conecl::io {
namespace {

double highest_number(PixelType type) { return type == PixelType::uint8 ? 255 : 65535; }

Scaling scaling_for(const WriteOptions& options) {
  if (options.type == PixelType::float32) {
    if (options.range) fail("output_range is only for an output_type of uint16 or uint8");
    return {};
  }
  if (options.type != PixelType::uint16 && options.type != PixelType::uint8) {
    fail("output_type is {}, but must be float32, uint16 or uint8", to_string(options.type));
  }
  if (!options.range) {
    fail("an output_type of {} needs output_range: the values that become 0 and {}, or auto",
         to_string(options.type), highest_number(options.type));
  }
  const auto [low, high] = *options.range;
  if (!(low < high) || !std::isfinite(high - low)) {
    fail("output_range is {} to {}, but must rise from one number to another", low, high);
  }
  return {(high - low) / highest_number(options.type), low};
}

/// Rounds values to the nearest stored number, and returns how many lay outside the range.
template <typename T>
std::size_t quantise(std::span<const float> values, const Scaling& scaling, std::span<T> out) {
  constexpr std::size_t piece = std::size_t{1} << 16;
  constexpr double highest = std::numeric_limits<T>::max();
  const double gain = 1 / scaling.slope;
  std::atomic<std::size_t> clipped = 0;
  parallel_for(divide_up(values.size(), piece), [&](std::size_t part) {
    std::size_t outside = 0;
    for (std::size_t i = part * piece; i < std::min((part + 1) * piece, values.size()); ++i) {
      const double number = (values[i] - scaling.intercept) * gain + 0.5;
      outside += number >= 0 && number < highest + 1 ? 0 : 1;
      out[i] = static_cast<T>(number > 0 ? std::min(number, highest) : 0);  // NaN becomes 0.
    }
    clipped += outside;
  });
  return clipped;
}

}  // namespace

std::size_t batch_voxels(const Grid& grid) {
  return round_up(std::size_t{4} << 20, grid.slice_voxels());
}

VoxelEncoder::VoxelEncoder(const WriteOptions& options)
    : options_(options), scaling_(scaling_for(options)) {}

void VoxelEncoder::encode(const Grid& grid, int first_slice, std::span<const float> values,
                          const WriteSlices& write) {
  if (options_.type == PixelType::float32) return write(first_slice, std::as_bytes(values));
  while (!values.empty()) {
    const auto batch = values.first(std::min(values.size(), batch_voxels(grid)));
    Pixels stored(options_.type, batch.size());
    count(batch.size(), options_.type == PixelType::uint8
                            ? quantise(batch, scaling_, stored.as<std::uint8_t>())
                            : quantise(batch, scaling_, stored.as<std::uint16_t>()));
    write(first_slice, stored.bytes());
    first_slice += static_cast<int>(batch.size() / grid.slice_voxels());
    values = values.subspan(batch.size());
  }
}

void VoxelEncoder::count(std::uint64_t voxels, std::uint64_t clipped) {
  voxels_ += voxels;
  clipped_ += clipped;
}

void VoxelEncoder::report(const fs::path& path, const Observer& observer) const {
  if (!options_.range || (scaling_ == Scaling{} && clipped_ == 0)) return;
  const auto [low, high] = *options_.range;
  observer.note(fmt::format(
      "stored as {}: 0 stands for {} and {} for {}; {} of {} voxels lay outside and were clipped",
      to_string(options_.type), low, highest_number(options_.type), high, clipped_.load(),
      voxels_.load()));
  const Format* format = find_written_format(path);
  if (scaling_ != Scaling{} && format != nullptr && !format->stores_scaling) {
    observer.warn(fmt::format(
        "a {} file has no place for that range, so it reads back as plain integers", format->name));
  }
}

}  // namespace conecl::io
