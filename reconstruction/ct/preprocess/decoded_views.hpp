#pragma once

#include <atomic>
#include <conecl/observer.hpp>
#include <conecl/projections.hpp>
#include <mutex>
#include <vector>

#include "host/files/scratch_file.hpp"

namespace conecl::ct {

/// Stands in for a source that reads whole views. Once told to, it keeps a band of each view in a
/// scratch file, so that the view is decoded once however many slabs need its rows.
class DecodedViews final : public ProjectionSource {
 public:
  /// The disk under `folder` must keep `reserve` bytes free for the job's output.
  DecodedViews(std::shared_ptr<const ProjectionSource> source, Range band,
               std::filesystem::path folder, std::uint64_t reserve);

  /// Tells the observer where the views are kept, or why not. Only the first call counts.
  void start_keeping(const Observer& observer);

  StackShape shape() const override { return shape_; }
  bool reads_whole_views() const override { return true; }
  int original_view(int view) const override { return source_->original_view(view); }
  int original_views() const override { return source_->original_views(); }
  void read(int view, Range rows, std::span<std::byte> out) const override;

 private:
  struct ViewState {
    std::mutex mutex;
    bool is_kept = false;
  };

  std::shared_ptr<const ProjectionSource> source_;
  StackShape shape_;
  Range band_;
  std::filesystem::path folder_;
  std::uint64_t reserve_;
  std::atomic<bool> was_asked_ = false;
  std::atomic<bool> is_keeping_ = false;
  std::unique_ptr<ScratchFile> file_;
  mutable std::vector<ViewState> views_;
};

}  // namespace conecl::ct
