#include <algorithm>
#include <conecl/compare.hpp>

#include "host/base/fail.hpp"
#include "host/memory/staging.hpp"
#include "reconstruction/features/colours.hpp"
#include "reconstruction/features/colours_answer.hpp"
#if CONECL_SURF
#include "reconstruction/features/surf/surf.hpp"
#endif

namespace conecl {
namespace {

constexpr int most_grey_bins = 4096;
constexpr int most_colour_bins = 64;
constexpr int most_keypoints = 50'000;  // The kernels pack a keypoint's number into 16 bits.

void require_comparable(const ImageView& picture) {
  validate(picture);
  const auto& [columns, rows, channels, type] = picture.format;
  if (type != PixelType::uint8 && type != PixelType::uint16 && type != PixelType::float32) {
    fail("pictures of {} cannot be compared; convert them to uint8, uint16 or float32",
         to_string(type));
  }
  if (std::int64_t{columns} * rows > 1 << 30) {
    fail("a picture of {} x {} pixels is too large to compare; the limit is 2^30 pixels", columns,
         rows);
  }
}

void require_share(std::string_view name, double value) {
  if (!(value >= 0 && value <= 1)) fail("{} is {}, but must be from 0 to 1", name, value);
}

int bins_for(const CompareOptions& options, bool in_colour) {
  if (options.bins == 0) return in_colour ? 8 : 64;
  if (in_colour && options.bins > most_colour_bins) {
    fail("a colour histogram has at most {} bins for each channel, not {}", most_colour_bins,
         options.bins);
  }
  return options.bins;
}

}  // namespace

bool has_surf() { return CONECL_SURF != 0; }

void validate(const CompareOptions& options) {
  if (options.keypoints && !has_surf()) {
    fail("this build leaves SURF out. Compare without keypoints, or build with -DCONECL_SURF=ON");
  }
  if (options.range) {
    const auto [low, high] = *options.range;
    if (!(std::abs(low) < 1e38 && std::abs(high) < 1e38 &&
          static_cast<float>(low) < static_cast<float>(high))) {
      fail("the range is from {} to {}; give two finite values, the lower first", low, high);
    }
  }
  if (options.bins != 0 && (options.bins < 2 || options.bins > most_grey_bins)) {
    fail("a histogram has from 2 to {} bins, not {}", most_grey_bins, options.bins);
  }
  if (options.max_keypoints < 1 || options.max_keypoints > most_keypoints) {
    fail("the most keypoints must be from 1 to {}, not {}", most_keypoints, options.max_keypoints);
  }
  require_share("the threshold", options.threshold);
  require_share("the ratio", options.ratio);
  require_share("the greatest Bhattacharyya distance", options.max_bhattacharyya);
  require_share("the least matched share", options.min_matched_share);
  if (!options.keypoints && (options.min_matched_share > 0 || options.list_matches)) {
    fail("a least matched share and a list of matches need keypoints, which are turned off");
  }
}

class Comparer::State {
 public:
  State(Device device, const ImageView& reference, const CompareOptions& options)
      : device_(std::move(device)), runtime_(device_.runtime()), options_(options) {
    const ImageFormat& format = reference.format;
    const bool in_colour = format.channels > 1;
    const int bins = bins_for(options, in_colour);
    const bool measures_range = !options.range && format.type != PixelType::uint8;
    ocl::require(runtime_, features::colours_answer(runtime_, format, bins, measures_range));
    const ocl::DrainOnExit drain(runtime_);
    const cl::Buffer pixels = send(reference);
    colours_.emplace(runtime_, range_of(pixels, format), bins, in_colour);
#if CONECL_SURF
    if (options.keypoints) {
      surf_.emplace(runtime_, options);
      colours_->read_reference(pixels, format, surf_->grey(format.columns, format.rows));
      surf_->take_reference();
      return;
    }
#endif
    colours_->read_reference(pixels, format, {});
  }

  Comparison compare(const ImageView& candidate) {
    const std::lock_guard lock(mutex_);
    const ocl::DrainOnExit drain(runtime_);
    Comparison found = measure(send(candidate), candidate.format);
    found.accepted =
        found.bhattacharyya <= options_.max_bhattacharyya &&
        (!found.keypoints || found.keypoints->matched_share >= options_.min_matched_share);
    return found;
  }

 private:
  // Later commands find the pixels on the device. The last picture's commands have finished.
  cl::Buffer send(const ImageView& picture) {
    const std::size_t bytes = picture.format.bytes();
    if (bytes > upload_bytes_) {
      uploader_.emplace(runtime_, bytes, 1);
      upload_bytes_ = 0;  // If the device has no room, the next picture starts afresh.
    }
    cl::Buffer pixels;
    uploader_->send(
        bytes,
        [&](std::span<std::byte> packed) {
          copy_image(picture, {packed.data(), picture.format});
        },
        [&](const cl::Buffer& piece, const cl::Event& arrived) {
          pixels = piece;
          return ocl::compute_after(runtime_, arrived);
        });
    upload_bytes_ = std::max(upload_bytes_, bytes);
    return pixels;
  }

  features::ToneRange range_of(const cl::Buffer& pixels, const ImageFormat& format) const {
    if (options_.range) return {format.type, (*options_.range)[0], (*options_.range)[1]};
    return format.type == PixelType::uint8 ? features::ToneRange{}
                                           : features::measured_range(runtime_, pixels, format);
  }

  Comparison measure(const cl::Buffer& pixels, const ImageFormat& format) {
#if CONECL_SURF
    if (surf_) {
      colours_->read_candidate(pixels, format, surf_->grey(format.columns, format.rows));
      KeypointComparison keypoints = surf_->compare_candidate();
      Comparison found = colours_->comparison();
      found.keypoints = std::move(keypoints);
      return found;
    }
#endif
    colours_->read_candidate(pixels, format, {});
    return colours_->comparison();
  }

  Device device_;
  Runtime& runtime_;
  CompareOptions options_;
  std::mutex mutex_;
  std::optional<ocl::Uploader> uploader_;
  std::size_t upload_bytes_ = 0;
  std::optional<features::Colours> colours_;
#if CONECL_SURF
  std::optional<features::Surf> surf_;
#endif
};

Comparer::Comparer(const Device& device, const ImageView& reference,
                   const CompareOptions& options) {
  validate(options);
  require_comparable(reference);
  state_ = std::make_unique<State>(device, reference, options);
}

Comparer::Comparer(Comparer&& other) noexcept = default;
Comparer& Comparer::operator=(Comparer&& other) noexcept = default;
Comparer::~Comparer() = default;

Comparison Comparer::compare(const ImageView& candidate) const {
  require_comparable(candidate);
  return state_->compare(candidate);
}

}  // namespace conecl
