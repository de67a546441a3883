#pragma once

#include <conecl/frames.hpp>

namespace conecl::bench {

/// Noise for a chain to work on. One slice makes it a picture.
struct FilterWorkload {
  std::string steps;
  ImageFormat format;
  int slices = 1;
};

/// Every filter over mask sizes: on uint8 pictures of that size, or on a float volume.
std::vector<FilterWorkload> filter_workloads(int columns, int rows, int slices);

/// Medians, in seconds.
struct FilterTiming {
  double on_device = 0;
  double with_transfers = 0;  ///< From ordinary host memory to ordinary host memory.
};

/// An empty chain is a plain copy. Timing stops early once about `seconds` are spent.
FilterTiming time_filter(const Device& device, const FilterWorkload& workload,
                         const FilterChain& chain, double seconds);

/// Streams frames that are copied from and to ordinary memory.
FrameReport time_live_frames(const Device& device, const ImageFormat& format,
                             const FilterChain& chain, double seconds);

}  // namespace conecl::bench
