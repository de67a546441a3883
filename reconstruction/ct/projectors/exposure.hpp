#pragma once

#include <conecl/phantom.hpp>

// What a simulated detector makes of line integrals.
namespace conecl::ct {

/// Throws Error for an air level or a count of photons that is impossible.
void require_possible(const Exposure& exposure);

PixelType recorded_type(const Exposure& exposure);

/// Fills `out` with one row of pixels. The noise is seeded by the view and the row, so a pixel is
/// the same in whichever band it is read.
void record_row(std::vector<double> integrals, const Exposure& exposure, int view, int row,
                std::span<std::byte> out);

}  // namespace conecl::ct
