#pragma once

#include <conecl/pixels.hpp>

namespace conecl {

/// A grey picture, row by row from the top.
struct Image {
  int columns = 0;
  int rows = 0;
  Pixels pixels;
};

}  // namespace conecl
