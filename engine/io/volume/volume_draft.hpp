#pragma once

#include <conecl/voxel_writer.hpp>

#include "engine/io/formats/volume_layout.hpp"
#include "engine/io/volume/checkpoints.hpp"
#include "engine/io/volume/draft_folder.hpp"
#include "engine/io/volume/resume_record.hpp"

namespace conecl::io {

/// A volume being written in a hidden folder; every writer of volumes goes through it. Its slices
/// may come in any order, from several threads, and from several processes. Each constructor that
/// starts one checks the free space, and warns if it discards what an earlier run had kept.
class VolumeDraft {
 public:
  /// One that is removed unless it is committed.
  VolumeDraft(const VolumeTarget& target, const Observer& observer);
  /// One that is kept after a failure. With `resume` it continues from what an earlier run kept,
  /// and throws Error if that had another fingerprint.
  VolumeDraft(const VolumeTarget& target, const JobFingerprint& fingerprint, bool resume,
              const Observer& observer);
  /// Joins the draft that another process shares.
  VolumeDraft(const VolumeTarget& target, const fs::path& shared);
  ~VolumeDraft();

  /// What other processes need to join. They must have saved before this one commits.
  fs::path share();
  ResumeRecord record() const { return ResumeRecord(attempt_); }
  /// The slices that no earlier run has kept.
  std::vector<Range> missing() const { return kept().gaps(); }

  void write(int first_slice, std::span<const std::byte> voxels);
  void read(int first_slice, std::span<std::byte> voxels) const {
    output_->read(first_slice, voxels);
  }
  /// Ends writing, and returns once every slice that was written is on the disk and in the record.
  void save();
  /// After a failure: saves what can be saved, and says what is kept; empty if nothing is.
  std::string abandon();
  /// After a failure that makes the slices worthless: none is kept.
  void discard() { checkpoints_.reset(); }
  void commit(const Observer& observer);

 private:
  SliceSet kept() const;
  bool try_resume(const JobFingerprint& fingerprint, const Observer& observer);
  void start_over(const Observer& observer);
  void start_checkpoints();

  VolumeTarget target_;
  std::unique_ptr<DraftFolder> folder_;  ///< Null in a process that has joined.
  fs::path attempt_;
  std::unique_ptr<VoxelOutput> output_;
  std::unique_ptr<Checkpoints> checkpoints_;
};

/// A VolumeDraft that checks that its slices come in order, and leaves nothing after a failure.
std::unique_ptr<VoxelWriter> open_ordered_writer(const VolumeTarget& target,
                                                 const Observer& observer);

}  // namespace conecl::io
