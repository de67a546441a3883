#pragma once

#include <conecl/geometry.hpp>
#include <conecl/grid.hpp>
#include <string_view>

namespace conecl::diagnostics {

/// A standard scan of a 256 mm cube; docs/performance.md lists them.
struct StandardScan {
  std::string_view name;
  int size = 0;  ///< Voxels a side.
  int views = 0;
  int columns = 0;
  int rows = 0;
  double pixel = 0;
  double arc = 0;
};

/// R512, I512, R1024 or M1024.
StandardScan standard_scan(std::string_view name);

/// An ideal circle, or with `general` one whose every view has its own small tilt and shift, as a
/// calibrated C-arm has.
Geometry geometry_of(const StandardScan& scan, bool general);

/// RabbitCT's cube, 256 mm a side, about the origin.
Grid cube(int size);

}  // namespace conecl::diagnostics
