#pragma once

#include <conecl/field_of_view.hpp>

#include "reconstruction/ct/geometry/zones.hpp"

namespace conecl::ct {

/// Completes a request from what a detector sees, as make_grid describes. `outer` says whether the
/// field reaches to a shifted detector's far edge.
Grid default_grid(const Geometry& geometry, const VolumeRequest& request,
                  OuterZones outer = OuterZones::complete);

}  // namespace conecl::ct
