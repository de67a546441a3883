#pragma once

#include "reconstruction/ct/preprocess/checks/probe.hpp"

namespace conecl::ct {

/// Adds to `gaps` the whole rows and columns that hold one value, whichever it is, while the
/// picture changes on both sides of them. Lines at the border are left, since air may be the same.
void mark_stuck_lines(const Probe& probe, ProjectionKind kind, double axis_column, PixelMap& gaps);

}  // namespace conecl::ct
