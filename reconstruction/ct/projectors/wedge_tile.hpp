#pragma once

#include "reconstruction/ct/projectors/wedge_view.hpp"

namespace conecl::ct {

/// Bounds the footprints that block_in_wedge.cl finds. Infinite if a block comes near the source.
BlockFootprint wedge_footprint(const WedgeGeometry& geometry, const LaunchSettings& settings);

}  // namespace conecl::ct
