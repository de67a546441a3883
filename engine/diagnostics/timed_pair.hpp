#pragma once

#include <conecl/projector.hpp>

#include "reconstruction/ct/projectors/pair/pair_settings.hpp"

namespace conecl::ct {
class MatchedPair;
}

namespace conecl::diagnostics {

/// A volume of noise and its views on one device, for timing the matched pair.
class TimedPair {
 public:
  TimedPair(const Device& device, Geometry geometry, const Grid& grid);

  /// Makes the pair that is timed from now on. Throws Error if a kernel fails its known answer.
  void use(const ct::ForcedSettings& forced, const Observer& observer = {});
  const ct::PairSettings& settings(ct::Direction direction) const;
  /// From the median of some runs. The adjoint takes what the last forward projection gave.
  double gups(ct::Direction direction, int repeats);
  /// |<Ax, y> - <x, A'y>| over |Ax| |y| with y = Ax, once both directions have run.
  double gap() const;

 private:
  Device device_;
  Geometry geometry_;
  Grid grid_;
  DeviceArray volume_;
  DeviceArray views_;
  DeviceArray back_;
  std::shared_ptr<ct::MatchedPair> pair_;
};

}  // namespace conecl::diagnostics
