#pragma once

#include <functional>

#include "host/opencl/runtime.hpp"
#include "reconstruction/ct/preprocess/checks/view_profiler.hpp"
#include "reconstruction/ct/preprocess/preparation.hpp"
#include "reconstruction/ct/preprocess/repairs.hpp"
#include "reconstruction/slabs/stage_clock.hpp"

namespace conecl::ct {

/// Which rows to stream, and in what pieces.
struct Streaming {
  Range rows;     ///< Of the prepared images, after crop and bin.
  int group = 1;  ///< Views that are read, uploaded and prepared together.
  int depth = 2;  ///< Groups that may wait on the device.
  /// Staging is made for this many raw rows, if they are more, so that other bands can reuse it.
  int staged_rows = 0;
  bool takes_profiles = false;
  Range views{0, max_views};  ///< Of these, those that the source has.
};

/// Reads projections and turns them into line integrals on the device. The source and the
/// preparation must outlive it.
class LineIntegrals {
 public:
  /// Queues work on the compute queue that reads `views.count` tight float images. The buffer is
  /// overwritten by the next group.
  using Consume = std::function<void(const cl::Buffer& images, Range views)>;

  LineIntegrals(Runtime& runtime, const ProjectionSource& source, const Preparation& preparation,
                slabs::StageClock& clock);

  /// Runs the views through `consume`, in order. Reading overlaps the device's work.
  void stream(const Streaming& streaming, const Consume& consume);

  /// Starts counting repairs anew, and leaves out those under these prepared rows.
  void count_beyond(Range rows);
  /// How many pixels were repaired so far, each counted once. It waits for the device.
  Repairs repairs() const;
  /// Those of the last stream, if it took them. It waits for the device.
  ViewProfiles profiles() const { return profiler_ ? profiler_->download() : ViewProfiles{}; }

 private:
  void upload_fields();
  Range normalised_rows(Range rows) const;
  cl::Event normalise(const cl::Buffer& raw, const cl::Event& arrived, Range rows, Range views,
                      const cl::Buffer& output);
  void remove_outliers(const cl::Buffer& input, Range raw_rows, Range views,
                       const cl::Buffer& output);
  void correct_and_bin(const cl::Buffer& input, Range raw_rows, Range rows, Range views,
                       const cl::Buffer& output);
  ocl::Launcher correction_kernel(const std::string& name) const;

  Runtime& runtime_;
  const ProjectionSource& source_;
  const Preparation& preparation_;
  slabs::StageClock& clock_;
  StackShape shape_;
  bool is_corrected_;  ///< More happens to the pixels than normalise does.
  int lanes_;
  ocl::Launcher normalise_;
  cl::Buffer dark_;
  cl::Buffer beam_;
  cl::Buffer beam_change_;
  cl::Buffer progress_;
  cl::Buffer view_offsets_;
  cl::Buffer pixel_offsets_;
  cl::Buffer coefficients_;
  cl::Buffer repairs_;
  std::optional<ViewProfiler> profiler_;
  Range counted_rows_;
  int rows_left_out_ = 0;
};

}  // namespace conecl::ct
