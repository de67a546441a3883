#pragma once

#include "reconstruction/ct/preprocess/checks/view_profiles.hpp"
#include "reconstruction/ct/preprocess/window_sums.hpp"

namespace conecl::ct {

/// Takes the profiles of a stream of line integrals on the device, from a few of its rows.
class ViewProfiler {
 public:
  /// `shape` is that of the float images, of which at most `group` come at once.
  ViewProfiler(Runtime& runtime, const StackShape& shape, int group);

  void add(const cl::Buffer& images, Range views) { sums_.add(images, views); }
  /// It waits for the device.
  ViewProfiles download() const;

 private:
  int rows_;
  int sampled_rows_;
  int strips_;
  WindowSums sums_;
};

}  // namespace conecl::ct
