#pragma once

// Slices and parts become one volume only as far as their places, spacings and units agree.

#include "engine/io/formats/stack.hpp"

namespace conecl::io {

/// Whether the parts state places, and not all the same one.
bool lie_apart(const std::vector<StackPointer>& parts);

/// From the lowest to the highest, if they lie apart.
void sort_by_place(std::vector<StackPointer>& parts);

/// One volume, in the order of the parts' places if they lie apart, and otherwise as given. Throws
/// Error for a gap, an overlap, uneven steps, or unlike pixel sizes or units of values. Lesser
/// doubts go in its warnings.
StackPointer stack_parts(std::vector<StackPointer> parts);

}  // namespace conecl::io
