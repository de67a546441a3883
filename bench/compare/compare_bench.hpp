#pragma once

#include <conecl/compare.hpp>

namespace conecl::bench {

struct CompareTiming {
  double seconds = 0;            ///< One candidate, from the host's memory to the distances there.
  double histogram_seconds = 0;  ///< The same without keypoints.
  Comparison comparison;
  std::optional<double> shift_error;  ///< In pixels, from the true shift.
};

/// Compares a scene that is dense with keypoints to the same scene shifted.
CompareTiming time_compare(const Device& device, const ImageFormat& format, int repeats);

}  // namespace conecl::bench
