#pragma once

#include <conecl/filter.hpp>

#include "host/base/ranges.hpp"

namespace conecl::filters {

/// What a chain needs for one format. It is known without a device.
struct ChainShape {
  ImageFormat input;
  ImageFormat output;
  bool is_3d = false;
  int reach = 0;                  ///< Slices on either side that one slice of output depends on.
  std::size_t between_bytes = 0;  ///< The largest slice between two passes.
  int between_buffers = 0;
  std::size_t scratch_bytes = 0;  ///< The largest slice of a block that a step works in.
  int scratch_blocks = 0;
  std::size_t kept_bytes = 0;  ///< What steps carry from one slab to the next.

  /// What the chain takes for each slice of its source, beside that and the target.
  std::size_t working_bytes() const {
    return between_bytes * between_buffers + scratch_bytes * scratch_blocks;
  }
  /// `wanted` with its halo, clipped to `whole`.
  Range with_halo(Range wanted, Range whole) const { return widened(wanted, reach, whole); }
};

/// Throws Error if a step cannot take the format of its input.
ChainShape shape_chain(const FilterChain& chain, const ImageFormat& input, bool is_3d);
/// The same for a volume, which also cannot become colour.
ChainShape shape_chain(const FilterChain& chain, const std::array<int, 3>& size, PixelType type,
                       bool by_slice);

/// Whether any step reports a measurement.
bool measures(const FilterChain& chain);

}  // namespace conecl::filters
