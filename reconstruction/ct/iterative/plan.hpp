#pragma once

#include "reconstruction/ct/iterative/domain.hpp"

namespace conecl::ct {

/// Where a method's vectors lie, and what memory it takes.
struct SolverPlan {
  std::optional<std::size_t> holder;  ///< The device that has them; or else the host has.
  std::uint64_t vectors = 0;
  std::uint64_t parts = 0;      ///< For passing the host's vectors through a device.
  std::uint64_t projector = 0;  ///< What the pair may use, on all devices.

  /// What `memory` bounds.
  std::uint64_t working_memory() const { return (holder ? vectors : parts) + projector; }
};

/// Opens no device. Throws TooLittleMemory, or Error if the host cannot hold the vectors.
SolverPlan plan_solver(std::span<const DeviceInfo> devices, const Domain& domain, Method method,
                       int subsets, std::uint64_t memory);

/// The subsets to take for so many views of each voxel, unless the user says.
int usual_subsets(Method method, double views);

}  // namespace conecl::ct
