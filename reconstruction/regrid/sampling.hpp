#pragma once

#include <conecl/grid.hpp>
#include <conecl/pixels.hpp>
#include <optional>
#include <vector>

namespace conecl::regrid {

using Index = std::array<int, 3>;

struct Box {
  Index first{};
  Index size{};
};

/// Where the voxels of a new grid lie among those of a source, in the source's indices.
struct Sampling {
  Grid grid;
  Box box;      ///< The voxels of the source that count.
  Vec3 origin;  ///< Of the new grid's first voxel.
  std::array<Vec3, 3> steps = Grid{}.axes;
  Index samples{1, 1, 1};     ///< A voxel is the mean of so many, spread evenly over it.
  std::optional<float> fill;  ///< The value beyond the box. Without it the edge is repeated.

  /// Whether each voxel is one of the source's.
  bool copies() const;
  PixelType result_type(PixelType source) const { return copies() ? source : PixelType::float32; }
  /// The place of the first sample, and the steps between samples along x, y and z.
  std::array<Vec3, 4> sample_lattice() const;
};

/// A right-handed turn of what the array shows, about one of its axes.
struct Turn {
  int axis = 2;
  double degrees = 0;
};

/// They are applied in this order. Every voxel stays at its place in the world, as the origin and
/// the axes of the grid follow.
struct Changes {
  std::optional<Box> crop;
  std::array<bool, 3> flip{};
  std::vector<Turn> turns;
  std::optional<Index> bin;
  std::optional<Vec3> voxel;  ///< Not with `bin`.
  float fill = 0;             ///< For the corners that a turn adds.
  /// Lays the result along the world's axes about its middle, so that the object itself moves.
  bool reset_axes = false;
};

/// Throws Error for changes that do not fit the grid.
Sampling sampling_for(const Grid& source, const Changes& changes);

}  // namespace conecl::regrid
