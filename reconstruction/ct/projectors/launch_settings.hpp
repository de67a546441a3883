#pragma once

#include <conecl/device.hpp>
#include <conecl/fdk_options.hpp>
#include <string>

#include "host/opencl/tuning_file.hpp"

namespace conecl::ct {

/// The choices of a backprojection that change its speed and not its result.
struct LaunchSettings {
  Kernel kernel = Kernel::coalesced;
  int group_x = 32;  ///< A block of voxels is group_x by group_y by run.
  int group_y = 4;
  int run = 8;
  int batch = 32;       ///< Views in one launch.
  int pairs = 0;        ///< Two pixels come in one load; see tile.cl and view_by_pairs.cl.
  int direct_copy = 0;  ///< Tiles are filled by NVIDIA's asynchronous copy; see tile.cl.
  int registers = 0;    ///< A cap for one work-item on NVIDIA's cards; 0 leaves it to the compiler.
  int lanes = 0;        ///< The CPU kernel's vector width, 8 or 16; 0 is the device's.
  int texture_eighths = 0;  ///< The hybrid kernel's share of views for the texture units.

  bool uses_tiles() const { return kernel == Kernel::local || kernel == Kernel::hybrid; }
  bool uses_texture() const { return kernel == Kernel::texture || kernel == Kernel::hybrid; }
  /// How many of a launch's views go through the texture units.
  int texture_views(int views) const;

  friend bool operator==(const LaunchSettings&, const LaunchSettings&) = default;
};

int lanes_of(const LaunchSettings& settings, const DeviceInfo& device);

/// Up to this many rows a voxel, a vector's pixels fit the four registers of view_by_lines.cl, and
/// lie within the views' border.
inline constexpr double most_rows_for_permutes = 7.5;

/// The kinds of job whose best settings differ.
struct Workload {
  bool upright = false;     ///< Only the row changes along z.
  bool coarse = false;      ///< Voxels are about two pixels apart or more.
  double rows_a_voxel = 0;  ///< The most by which a voxel's row differs from the next one's.

  /// Its name in the tuning file, such as "fdk-upright-fine".
  std::string name() const;
};

/// Settings for a device, best first. Each kernel has at least one; the planner takes the first
/// that fits the job.
std::vector<LaunchSettings> default_settings(const DeviceInfo& device, const Workload& workload);

ocl::Tuned to_tuned(const LaunchSettings& settings);
/// Throws Error for a name or value that no kernel takes.
LaunchSettings from_tuned(const ocl::Tuned& tuned);
/// Such as "local group_x=16 group_y=16 run=32 batch=64 pairs=1".
std::string describe(const LaunchSettings& settings);

}  // namespace conecl::ct
