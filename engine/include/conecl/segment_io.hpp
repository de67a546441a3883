#pragma once

#include <conecl/lines.hpp>
#include <filesystem>

namespace conecl {

/// Reads a text file with six whole numbers a line: x, y and z of one end, then of the other. The
/// Error for a malformed line gives its number.
std::vector<Segment> read_segments(const std::filesystem::path& path);

}  // namespace conecl
