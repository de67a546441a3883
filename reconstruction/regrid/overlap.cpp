#include "reconstruction/regrid/overlap.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/base/integers.hpp"
#include "host/threads/heartbeat.hpp"
#include "reconstruction/regrid/correlation.hpp"
#include "reconstruction/regrid/resample.hpp"

namespace conecl::regrid {
namespace {

constexpr Index most_binned{128, 128, 256};
constexpr Index window_size{96, 96, 48};
constexpr Index least_binned{12, 12, slope_margin + fewest_slices + 1};
constexpr double least_correlation = 0.6;

using ReadSlopes = std::function<Block(const StreamedVolume&, const Box&, const Index& bin)>;

Vec3 times(const Index& bin, const Vec3& v) { return {bin[0] * v.x, bin[1] * v.y, bin[2] * v.z}; }
double largest(const Vec3& v) { return std::max({std::abs(v.x), std::abs(v.y), std::abs(v.z)}); }

Index nearest(const Vec3& v) {
  const auto whole = [](double value) { return static_cast<int>(std::lround(value)); };
  return {whole(v.x), whole(v.y), whole(v.z)};
}

// Where the grids themselves put `b`, in binned voxels of `a`.
Vec3 stated_shift(const Grid& a, const Grid& b, const Index& bin) {
  Vec3 shift;
  for (int axis = 0; axis < 2; ++axis) {
    const double stated = dot(b.origin - a.origin, a.axes[axis]) / a.spacing[axis];
    const bool meets = stated > -b.size[axis] && stated < a.size[axis];
    shift[axis] = (meets ? stated : (a.size[axis] - b.size[axis]) / 2.0) / bin[axis];
  }
  return shift;
}

std::string fault_of(const std::vector<Peak>& peaks, const Block& a, const Block& b,
                     const Index& bin) {
  if (peaks.empty()) return "nothing in them changes along z in the same way";
  const Peak& best = peaks.front();
  const double z = best.shift.z * bin[2];
  if (best.height < least_correlation) {
    return fmt::format("the best correlation is {:.2f}, and a match needs {}", best.height,
                       least_correlation);
  }
  const double top = z + (b.size[2] - a.size[2]) * bin[2];
  if (z * top <= 0 || std::min(std::abs(z), std::abs(top)) < 1.5 * bin[2])
    return "they are most alike where neither reaches beyond the other";
  if (largest(best.error) > 0.5) {
    return fmt::format("they share under {} slices, or too little detail to fix the shift",
                       (least_binned[2] + 1) * bin[2]);
  }
  for (const Peak& rival : peaks) {
    if (largest(rival.shift - best.shift) > 2 && 1 - rival.height < 2 * (1 - best.height) + 0.01) {
      return fmt::format(
          "shifts of {:.1f} and {:.1f} slices fit about as well, with correlations of {:.2f} and "
          "{:.2f}",
          z, rival.shift.z * bin[2], best.height, rival.height);
    }
  }
  // A slanted wall is much like itself further up, and the more so in a few slices.
  const Index whole = nearest(best.shift);
  const double needed = common_box(a.size, b.size, whole).size[2] < 8 ? 0.95 : 0.85;
  const double alike = std::max(best.height, noiseless_correlation(a, b, whole));
  if (alike < needed) {
    return fmt::format(
        "they differ by more than noise: without it the best correlation is {:.2f}, and this "
        "overlap needs {}",
        alike, needed);
  }
  return {};
}

// Halves the bins until they are voxels, or until noise leaves a finer window no better.
void refine(Overlap& found, const StreamedVolume& a, const StreamedVolume& b, Index bin,
            const Index& place, const ReadSlopes& read) {
  while (bin != Index{1, 1, 1}) {
    const Index coarser = bin;
    const Index whole = nearest(found.shift);
    Box in_a = common_box(a.grid.size, b.grid.size, whole), in_b;
    for (int axis = 0; axis < 3; ++axis) {
      bin[axis] = divide_up(bin[axis], 2);
      const int size = std::min(in_a.size[axis], window_size[axis] * bin[axis]);
      if (size / bin[axis] < least_binned[axis]) return;
      in_a.first[axis] = std::clamp(place[axis] - size / 2, in_a.first[axis],
                                    in_a.first[axis] + in_a.size[axis] - size);
      in_b.first[axis] = in_a.first[axis] - whole[axis];
      in_a.size[axis] = in_b.size[axis] = size;
    }
    const Peak peak = climb(read(a, in_a, bin), read(b, in_b, bin), {});
    const Vec3 shift = times(whole, {1, 1, 1}) + times(bin, peak.shift);
    const double error = largest(times(bin, peak.error) + 0.1 * times(bin, {1, 1, 1}));
    if (error > found.error) return;
    for (int axis = 0; axis < 3; ++axis) {
      if (std::abs(shift[axis] - found.shift[axis]) > coarser[axis]) return;
    }
    found.shift = shift;
    found.error = error;
  }
}

}  // namespace

Overlap find_overlap(const Device& device, const StreamedVolume& a, const StreamedVolume& b,
                     std::uint64_t memory, const Observer& observer) {
  const Heartbeat beating(observer);
  Index bin;
  for (int axis = 0; axis < 3; ++axis) {
    const auto [shorter, longer] = std::minmax(a.grid.size[axis], b.grid.size[axis]);
    bin[axis] = divide_up(longer, most_binned[axis]);
    if (shorter / bin[axis] < least_binned[axis]) {
      return {.fault = fmt::format("one has only {} voxels along {}, and a match needs {}", shorter,
                                   "xyz"[axis], least_binned[axis] * bin[axis])};
    }
  }
  const auto read = [&](const StreamedVolume& volume, const Box& box, const Index& by) {
    const Sampling sampling = sampling_for(volume.grid, {.crop = box, .bin = by});
    return changes_along_z(
        {sampling.grid.size, resampled(device, volume, sampling, memory, beating.observer())});
  };
  const Block slopes_a = read(a, {.size = a.grid.size}, bin);
  const Block slopes_b = read(b, {.size = b.grid.size}, bin);
  const std::vector<Peak> peaks = find_peaks(slopes_a, slopes_b, stated_shift(a.grid, b.grid, bin));
  Overlap found{.fault = fault_of(peaks, slopes_a, slopes_b, bin)};
  if (!found.fault.empty()) return found;

  const Peak& best = peaks.front();
  found.shift = times(bin, best.shift);
  found.correlation = best.height;
  // The quadric itself is good to about a tenth of a bin.
  found.error = largest(times(bin, best.error + Vec3{0.1, 0.1, 0.1}));
  Index place = richest_place(slopes_a, slopes_b, nearest(best.shift));
  for (int axis = 0; axis < 3; ++axis) place[axis] = (place[axis] + slope_margin / 2) * bin[axis];
  refine(found, a, b, bin, place, read);
  return found;
}

}  // namespace conecl::regrid
