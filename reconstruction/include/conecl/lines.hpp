#pragma once

#include <array>
#include <conecl/device.hpp>
#include <conecl/export.hpp>
#include <conecl/observer.hpp>
#include <conecl/volume.hpp>
#include <cstdint>
#include <span>
#include <vector>

namespace conecl {

using VoxelIndex = std::array<std::int32_t, 3>;

/// How far from 0 an end of a segment may lie along any axis.
inline constexpr std::int32_t max_segment_index = 1'000'000;

/// A segment stands for a 26-connected chain of voxels that includes both ends. From `from`, each
/// step goes to whichever of the seven neighbours toward `to` lies nearest the true line. Of
/// equally near ones, a step that moves along x wins, then along y, then along z. Every device
/// gives the same chain. The ends may lie outside the volume; the part of the chain inside it is
/// kept.
struct Segment {
  VoxelIndex from{};
  VoxelIndex to{};

  friend bool operator==(const Segment&, const Segment&) = default;
};

struct LineOptions {
  std::uint64_t memory = 0;  ///< Bytes of device memory to stay within; 0 is automatic.
};

/// A uint8 volume that is 1 on the chains and 0 elsewhere.
CONECL_API Volume voxelise(const Device& device, std::span<const Segment> segments,
                           const Grid& grid, const LineOptions& options = {},
                           const Observer& observer = {});

/// The same, slab by slab into a sink. Returns how many voxels are 1.
CONECL_API std::uint64_t voxelise(const Device& device, std::span<const Segment> segments,
                                  const Grid& grid, VolumeSink& sink,
                                  const LineOptions& options = {}, const Observer& observer = {});

/// The chain of segment i is voxels[starts[i]] up to voxels[starts[i + 1]].
struct Chains {
  std::vector<VoxelIndex> voxels;
  std::vector<std::size_t> starts;

  friend bool operator==(const Chains&, const Chains&) = default;
};

/// The chains themselves. No volume is made, so the grid may be of any size.
CONECL_API Chains trace_chains(const Device& device, std::span<const Segment> segments,
                               const Grid& grid, const LineOptions& options = {},
                               const Observer& observer = {});

}  // namespace conecl
