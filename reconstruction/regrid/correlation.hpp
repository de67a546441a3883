#pragma once

#include "reconstruction/regrid/sampling.hpp"

// Normalised cross-correlation of two small volumes on the host. At the shift s, voxel i of the
// second lies on voxel i + s of the first.
namespace conecl::regrid {

struct Block {
  Index size{};
  std::vector<float> values;

  const float* row(int y, int z) const {
    return &values[(static_cast<std::size_t>(z) * size[1] + y) * size[0]];
  }
};

/// Voxels that changes_along_z takes from each side's length.
inline constexpr int slope_margin = 4;
/// Fewer common slices than this give no correlation.
inline constexpr int fewest_slices = 3;

/// The smoothed slope along z. It drops whatever looks the same at every height, such as rings, the
/// edge of the field of view and a holder's wall, which would match at any shift.
Block changes_along_z(Block block);

/// The voxels of `a` that `b` covers; a side may be 0 or less.
Box common_box(const Index& a, const Index& b, const Index& shift);

/// From -1 to 1, and NaN if too few slices, or under half the width, are common. Slices count less
/// towards the overlap's ends, where a cone beam leaves one of the two incomplete.
double correlation(const Block& a, const Block& b, const Index& shift);

/// An estimate of what that would be without noise. It compares each voxel with those a few to the
/// side, which share its structure but not its noise.
double noiseless_correlation(const Block& a, const Block& b, const Index& shift);

struct Peak {
  Vec3 shift;
  double height = 0;
  /// A rough standard error along each axis, in voxels. It is infinite on a ridge, and where the
  /// correlation still rises as the overlap ends.
  Vec3 error;
};

/// Climbs from `start`, and fits a quadric to the top.
Peak climb(const Block& a, const Block& b, Index start);

/// The highest peaks, best first, of all shifts along z and of those across that are within a fifth
/// of the width of `across`.
std::vector<Peak> find_peaks(const Block& a, const Block& b, const Vec3& across);

/// The voxel of `a` about which the two agree in most detail across both x and y.
Index richest_place(const Block& a, const Block& b, const Index& shift);

}  // namespace conecl::regrid
