#pragma once

#include <span>

#include "reconstruction/ct/projectors/pair/pair_settings.hpp"
#include "reconstruction/ct/projectors/pair/panels.hpp"
#include "reconstruction/slabs/uploader.hpp"

namespace conecl::ct {

/// What the memory of a matched pair depends on.
struct PairJob {
  std::array<int, 3> size{};
  std::size_t view_pixels = 0;
  int views = 0;
  int panel_columns = 0;  ///< The most of any view.
  int panel_rows = 0;
  bool is_resampled = false;
  std::array<bool, 3> has_lines{};  ///< Along each axis of the grid.

  static PairJob of(const Geometry& geometry, const Grid& grid, std::span<const ViewPanel> panels);
};

/// How one device cuts both directions into parts.
struct PairPlan {
  int batch = 1;     ///< The most views in a launch.
  int transfer = 1;  ///< The most of those that travel to or from the host at once.
  slabs::UploadPlan slabs;
  std::uint64_t memory = 0;
};

/// Throws TooLittleMemory if one view and one slice exceed the budget.
PairPlan plan_pair(const DeviceInfo& device, const PairJob& job, const PairSettings& forward,
                   const PairSettings& adjoint, std::uint64_t budget);

}  // namespace conecl::ct
