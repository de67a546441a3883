#pragma once

namespace conecl {

/// Consecutive rows, slices or views.
struct Range {
  int first = 0;
  int count = 0;

  int end() const { return first + count; }
  friend bool operator==(const Range&, const Range&) = default;
};

}  // namespace conecl
