#pragma once

// How much of a file the readers accept. docs/limits.md states these, and those of sides and views.

#include <cstddef>

namespace conecl {

inline constexpr std::size_t max_pnm_header = std::size_t{64} << 10;
/// Of a PNM whose pixels are text.
inline constexpr std::size_t max_pnm_text = std::size_t{1} << 30;

}  // namespace conecl
