#pragma once

#include <conecl/surface.hpp>

namespace conecl::bench {

/// The sample phantom, reconstructed from 360 noisy views.
Volume reconstructed_phantom(const Device& device, int size);
/// A gyroid with a period of 32 voxels, whose surface at 0 fills the cube.
Volume gyroid(int size);

/// Medians, in seconds.
struct MeshTiming {
  double level = 0;
  std::size_t vertices = 0;
  std::size_t triangles = 0;
  double on_device = 0;  ///< From the host, with buffers kept from the run before.
  std::vector<std::pair<std::string, double>> kernels;  ///< By the device's clock, in the last run.
  double with_transfers = 0;                            ///< The whole library call.
  double serial = 0;
  double boost_scan = 0;
  double bytes_per_voxel = 0;
};

/// Throws Error if the mesh differs from the serial version's.
MeshTiming time_meshing(const Device& device, const Volume& volume, const Level& level,
                        int repeats);

}  // namespace conecl::bench
