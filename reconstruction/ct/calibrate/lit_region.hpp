#pragma once

#include <conecl/preprocess.hpp>
#include <conecl/projections.hpp>

namespace conecl::ct {

struct LitRegion {
  PixelRegion pixels;
  double border_level = 0;  ///< Of the brightest border that is left out, over that of the beam.
};

/// The detector without the straight borders that get little beam, with their penumbra. It judges
/// by the flat if there is one, and otherwise by each pixel's brightest value in a few views.
LitRegion find_lit_region(const ProjectionSource& source, const Normalisation& normalisation);

}  // namespace conecl::ct
