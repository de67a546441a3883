#pragma once

#include <conecl/fdk.hpp>
#include <conecl/phantom.hpp>

namespace conecl::test {

/// Ellipsoids that fit a ball of this radius. Unlike the sample phantom they have no thin, dense
/// shell, whose aliasing would hide an error of a percent.
Phantom soft_phantom(double radius);

/// Projections in memory, which a test may spoil before it reconstructs them.
struct TestScan {
  Geometry geometry;
  std::vector<float> pixels;

  float& at(std::size_t view, int row, int column) {
    return pixels[(view * geometry.rows + row) * geometry.columns + column];
  }
  MemorySource source() const;
};

TestScan scan_of(const Phantom& phantom, const Geometry& geometry, const Exposure& exposure = {});
/// Seeded white noise from 0 to 1, the hardest case for an interpolation.
TestScan noise_scan(const Geometry& geometry);

/// A reconstruction, and all that its observer heard.
struct Reconstruction {
  Grid grid;
  std::vector<float> voxels;
  FdkReport report;
  std::string notes;
  std::string warnings;
};

/// The voxels start as NaN, so that one which is never written fails every check.
Reconstruction reconstruct(const Device& device, const ProjectionSource& source,
                           const Geometry& geometry, const Grid& grid,
                           const FdkOptions& options = {});
/// On the tests' device.
Reconstruction reconstruct(const TestScan& scan, const Grid& grid, const FdkOptions& options = {});

/// The RMS of the difference over that of `expected`. NaN if any value is, or the sizes differ.
template <typename Actual, typename Expected>
double relative_rms(const Actual& actual, const Expected& expected) {
  if (actual.size() != expected.size()) return std::nan("");
  double errors = 0;
  double squares = 0;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    errors += std::pow(static_cast<double>(actual[i]) - expected[i], 2);
    squares += std::pow(static_cast<double>(expected[i]), 2);
  }
  return std::sqrt(errors / squares);
}

/// The relative RMS error inside the phantom, over voxels at least `margin` mm from any edge and at
/// most `radius` mm from the axis.
double flat_error(const Reconstruction& result, const Phantom& phantom, double margin,
                  double radius = 1e9);

/// The mean of the voxels within `radius` of a point.
double mean_near(const Grid& grid, std::span<const float> voxels, const Vec3& point, double radius);

}  // namespace conecl::test
