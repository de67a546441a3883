#pragma once

#include "reconstruction/ct/preprocess/checks/probe.hpp"

namespace conecl::ct {

/// A step out of a patch: the first pixel outside, and one a little further on.
struct Exit {
  std::size_t near = 0;
  std::size_t far = 0;
};

/// Pixels of a map that share a cause, and so are judged together.
struct Patch {
  std::vector<std::uint32_t> pixels;
  std::vector<Exit> exits;  ///< At most a few thousand, spread over its outline.
  bool is_strip = false;    ///< Whole rows or whole columns.
  bool is_border = false;   ///< It lies along an edge of the detector.
};

/// The strips of a map, then the connected parts of the rest. A gap between tiles is thereby kept
/// apart from whatever it runs through. Crossing strips share pixels.
std::vector<Patch> find_patches(const PixelMap& map, int columns, int rows);

}  // namespace conecl::ct
