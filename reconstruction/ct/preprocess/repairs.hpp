#pragma once

#include <conecl/error.hpp>
#include <conecl/observer.hpp>
#include <conecl/projections.hpp>
#include <cstdint>
#include <vector>

namespace conecl::ct {

/// The projections are unusable, and so are any slices that were made of them.
class UnusableScan : public Error {
 public:
  using Error::Error;
};

/// The pixels that had no line integral, as normalise.cl counts them.
struct Repairs {
  struct InView {
    std::uint32_t from_neighbours = 0;
    std::uint32_t bridged = 0;  ///< In a patch too wide for that.
    std::uint32_t starved = 0;
  };

  std::vector<InView> views;
  std::uint64_t pixels_per_view = 0;  ///< That were looked at.

  /// Takes in the repairs of other rows.
  void add(const Repairs& other);
  /// Drops the counts of some views.
  void forget(Range counted);
  std::uint64_t total() const;
  /// The views that were mostly bridged, in rising order.
  std::vector<int> blank_views() const;
  void report(const ProjectionSource& source, const Observer& observer) const;
};

/// What to tell the user if over half of the pixels have no line integral.
std::string mostly_invalid(double share);

}  // namespace conecl::ct
