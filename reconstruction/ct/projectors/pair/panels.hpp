#pragma once

#include <array>
#include <conecl/geometry.hpp>
#include <conecl/grid.hpp>
#include <cstdint>
#include <vector>

namespace conecl::ct {

using Float4 = std::array<float, 4>;

/// The struct Panel of footprint.cl.
struct alignas(16) PanelArgument {
  Float4 u{}, v{}, w{};
  Float4 ray{}, ray_by_u{}, ray_by_v{};
  std::int32_t image = 0;
};

/// The struct Map of areas.cl.
struct alignas(16) AreaMap {
  std::array<Float4, 3> to_panel{};
  std::array<Float4, 3> to_detector{};
  float turn = 0;
  float row_shift = 0;
  float margin = 0;
  std::int32_t image = 0;
};

/// One view as the matched pair sees it: a panel on which only the row changes along `line_axis` of
/// the grid. That is the detector itself if it can be, and otherwise a finer one that covers it.
struct ViewPanel {
  int line_axis = 2;
  bool is_resampled = false;
  int columns = 0;
  int rows = 0;
  PanelArgument panel;
  AreaMap map;

  /// Views of one kind can share a launch.
  int kind() const { return 2 * line_axis + (is_resampled ? 1 : 0); }
};

/// The grid's axes that a panel calls x, y and z.
inline std::array<int, 3> panel_axes(int line_axis) {
  return {line_axis == 0 ? 1 : 0, line_axis == 2 ? 1 : 2, line_axis};
}

/// Each depends on its own view alone. Throws Error for a source in the volume.
std::vector<ViewPanel> panels_of(const Geometry& geometry, const Grid& grid);

}  // namespace conecl::ct
