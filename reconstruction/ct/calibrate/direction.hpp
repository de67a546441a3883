#pragma once

#include <conecl/align.hpp>

namespace conecl::ct {

// Only named, so that the engine sees no OpenCL through this header.
struct Axis;
struct Sinogram;

/// Whether opposite rays match clearly better if the scan turns against its angles, with each
/// direction at its own best offset. False also where the data cannot tell. It reads the rows near
/// the source's plane in a share of the views, and says nothing.
bool turns_against_its_angles(const Device& device, const ProjectionSource& projections,
                              const Circle& circle, AlignOptions options, const Observer& observer);

/// The same question for a sinogram. The roll of `start` is held.
bool reversed_fits_clearly_better(Sinogram sinogram, const Axis& start);

}  // namespace conecl::ct
