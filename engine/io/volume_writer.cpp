#include <algorithm>
#include <atomic>
#include <conecl/volume_io.hpp>
#include <conecl/voxel_writer.hpp>
#include <limits>

#include "engine/io/input_file.hpp"
#include "engine/io/voxel_output.hpp"
#include "host/fail.hpp"
#include "host/integers.hpp"
#include "host/parallel.hpp"

namespace conecl {
namespace {

namespace fs = std::filesystem;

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
    fail("an output_type of {} needs output_range: the values that become 0 and {}",
         to_string(options.type), highest_number(options.type));
  }
  const auto [low, high] = *options.range;
  if (!(low < high) || !std::isfinite(high - low)) {
    fail("output_range is {} to {}, but must rise from one number to another", low, high);
  }
  return {(high - low) / highest_number(options.type), low};
}

/// How many slices to convert at a time: enough for all cores, and far less than a volume.
std::size_t batch_voxels(const Grid& grid) {
  return round_up(std::size_t{4} << 20, grid.slice_voxels());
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

class OrderedWriter final : public VoxelWriter {
 public:
  OrderedWriter(fs::path path, const StackInfo& info, const Observer& observer)
      : path_(std::move(path)),
        grid_(info.grid),
        voxel_bytes_(bytes_per_pixel(info.type)),
        output_(open_voxel_output(path_, info, observer)) {}

  void write(int first_slice, std::span<const std::byte> voxels) override {
    const std::size_t slice = grid_.slice_voxels();
    const std::size_t count = voxels.size() / voxel_bytes_;
    if (!output_ || first_slice * slice != written_ ||
        voxels.size() % (slice * voxel_bytes_) != 0 || written_ + count > grid_.voxels()) {
      fail("{}: {} voxels from slice {} on are not the next whole slices of the volume",
           path_.string(), count, first_slice);
    }
    output_->append(voxels);
    written_ += count;
  }

  void finish() override {
    if (!output_ || written_ != grid_.voxels()) {
      fail("{}: the volume ended after {} of its {} voxels", path_.string(), written_,
           grid_.voxels());
    }
    output_->commit();
    output_.reset();
  }

 private:
  fs::path path_;
  Grid grid_;
  std::size_t voxel_bytes_;
  std::unique_ptr<VoxelOutput> output_;
  std::size_t written_ = 0;
};

class VolumeWriter final : public VolumeSink {
 public:
  VolumeWriter(fs::path path, const WriteOptions& options, Observer observer)
      : path_(std::move(path)), options_(options), observer_(std::move(observer)) {
    info_.type = options.type;
    info_.scaling = scaling_for(options);
    info_.has_spacing = true;
    require_volume_writable(path_);
  }

  void begin(const Grid& grid) override {
    validate(grid);
    info_.grid = grid;
    clipped_ = 0;
    output_.reset();
    output_ = std::make_unique<OrderedWriter>(path_, info_, observer_);
  }

  void write(int first_slice, std::span<const float> voxels) override {
    if (info_.type == PixelType::float32) return begun().write(first_slice, std::as_bytes(voxels));
    while (!voxels.empty()) {
      const auto values = voxels.first(std::min(voxels.size(), batch_voxels(info_.grid)));
      Pixels stored(info_.type, values.size());
      clipped_ += info_.type == PixelType::uint8
                      ? quantise(values, info_.scaling, stored.as<std::uint8_t>())
                      : quantise(values, info_.scaling, stored.as<std::uint16_t>());
      begun().write(first_slice, stored.bytes());
      first_slice += static_cast<int>(values.size() / info_.grid.slice_voxels());
      voxels = voxels.subspan(values.size());
    }
  }

  void finish() override {
    begun().finish();
    if (options_.range) report_range(*options_.range);
  }

 private:
  OrderedWriter& begun() {
    if (!output_) fail("{}: the volume was not begun", path_.string());
    return *output_;
  }

  void report_range(const std::array<double, 2>& range) const {
    if (info_.scaling == Scaling{} && clipped_ == 0) return;
    observer_.note(fmt::format(
        "stored as {}: 0 stands for {} and {} for {}; {} of {} voxels lay outside and were clipped",
        to_string(info_.type), range[0], highest_number(info_.type), range[1], clipped_,
        info_.grid.voxels()));
    if (info_.scaling != Scaling{} && extension_of(path_) == ".npy") {
      observer_.warn("a .npy file has no place for that range, so it reads back as plain integers");
    }
  }

  fs::path path_;
  WriteOptions options_;
  Observer observer_;
  StackInfo info_;
  std::unique_ptr<OrderedWriter> output_;
  std::size_t clipped_ = 0;
};

}  // namespace

std::unique_ptr<VolumeSink> open_volume_writer(const fs::path& path, const WriteOptions& options,
                                               const Observer& observer) {
  return std::make_unique<VolumeWriter>(path, options, observer);
}

std::unique_ptr<VoxelWriter> open_voxel_writer(const fs::path& path, const Grid& grid,
                                               PixelType type, const Observer& observer) {
  validate(grid);
  require_volume_writable(path);
  return std::make_unique<OrderedWriter>(path, StackInfo{{grid, type, true}}, observer);
}

void write_volume(const fs::path& path, const Volume& volume, const WriteOptions& options,
                  const Observer& observer) {
  const Grid& grid = volume.grid;
  const PixelType type = volume.voxels.type();
  VolumeWriter writer(path, options, observer);
  writer.begin(grid);
  if (type == PixelType::float32) {
    writer.write(0, volume.voxels.as<float>());
  } else {
    std::vector<float> values;
    for (std::size_t first = 0; first < volume.voxels.size(); first += values.size()) {
      values.resize(std::min(batch_voxels(grid), volume.voxels.size() - first));
      convert_to_float(volume.voxels.bytes().subspan(first * bytes_per_pixel(type)), type, values);
      writer.write(static_cast<int>(first / grid.slice_voxels()), values);
    }
  }
  writer.finish();
}

}  // namespace conecl
