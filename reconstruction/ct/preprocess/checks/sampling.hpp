#pragma once

#include <conecl/grid.hpp>

#include "reconstruction/ct/preprocess/prepared_scan.hpp"

namespace conecl::ct {

/// Says so if the views are too few for the detail that the grid and the detector could show.
void check_view_count(const PreparedScan& scan, const Grid& grid, const Observer& observer);

}  // namespace conecl::ct
