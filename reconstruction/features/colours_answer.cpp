#include "reconstruction/features/colours_answer.hpp"

#include <fmt/core.h>

#include "reconstruction/features/colours.hpp"

namespace conecl::features {
namespace {

// Pictures of only black and white have a known distance whatever their bins are. The first
// is half black and half white, and in the second a quarter of all pixels turn from white to black.
double distance_error(Runtime& runtime, const ImageFormat& format, int bins, bool measures_range) {
  const auto picture = [&](int black_quarters) {
    std::vector<float> values(format.row_values() * format.rows);
    for (int i = 0; i < std::ssize(values); ++i)
      values[i] = i / format.channels % 4 < black_quarters ? 10 : 200;
    return ocl::upload_as(runtime, format.type, values);
  };
  const cl::Buffer first = picture(2);
  const ToneRange range =
      measures_range ? measured_range(runtime, first, format) : ToneRange{format.type, 10, 200};
  if (range.low != 10 || range.high != 200) return ocl::all_wrong;
  Colours colours(runtime, range, bins, format.channels > 1);
  colours.read_reference(first, format, {});
  colours.read_candidate(picture(3), format, {});
  const double overlap = std::sqrt(0.5 * 0.75) + std::sqrt(0.5 * 0.25);
  return std::abs(colours.comparison().bhattacharyya - std::sqrt(1 - overlap));
}

}  // namespace

ocl::KnownAnswer colours_answer(Runtime& runtime, const ImageFormat& like, int bins,
                                bool measures_range) {
  const ImageFormat format{37, 4, like.channels, like.type};
  return {.what = "the comparison of histograms",
          .variant =
              fmt::format("{} {} {} {}", to_string(like.type), like.channels, bins, measures_range),
          .limit = 1e-3,
          .error = [=, &runtime] { return distance_error(runtime, format, bins, measures_range); }};
}

}  // namespace conecl::features
