#include "engine/io/volume/volume_draft.hpp"

#include <utility>

#include "engine/io/files/input_file.hpp"
#include "engine/io/formats/formats.hpp"
#include "host/base/fail.hpp"
#include "host/base/vocabulary.hpp"

namespace conecl::io {
namespace {

std::unique_ptr<DraftFolder> lock_folder(const VolumeTarget& target) {
  return std::make_unique<DraftFolder>(target.layout->draft_folder(target), target.path);
}

class OrderedWriter final : public VoxelWriter {
 public:
  OrderedWriter(VolumeTarget target, Observer observer)
      : target_(std::move(target)), observer_(std::move(observer)) {
    target_.in_order = true;
    draft_ = std::make_unique<VolumeDraft>(target_, observer_);
  }

  void write(int first_slice, std::span<const std::byte> voxels) override {
    const std::size_t slices = voxels.size() / target_.slice_bytes();
    if (!draft_ || first_slice != written_ || voxels.size() % target_.slice_bytes() != 0 ||
        std::cmp_greater(written_ + slices, grid().size[2])) {
      fail("{}: {} voxels from slice {} on are not the next whole slices of the volume",
           target_.path.string(), voxels.size() / bytes_per_pixel(target_.info.type), first_slice);
    }
    draft_->write(first_slice, voxels);
    written_ += static_cast<int>(slices);
  }

  void finish() override {
    if (!draft_ || written_ != grid().size[2]) {
      fail("{}: the volume ended after {} of its {} voxels", target_.path.string(),
           written_ * grid().slice_voxels(), grid().voxels());
    }
    draft_->commit(observer_);
    draft_.reset();
  }

 private:
  const Grid& grid() const { return target_.info.grid; }

  VolumeTarget target_;
  Observer observer_;
  std::unique_ptr<VolumeDraft> draft_;  ///< Null once it is finished.
  int written_ = 0;
};

}  // namespace

VolumeDraft::VolumeDraft(const VolumeTarget& target, const Observer& observer)
    : target_(target), folder_(lock_folder(target)) {
  start_over(observer);
}

VolumeDraft::VolumeDraft(const VolumeTarget& target, const JobFingerprint& fingerprint, bool resume,
                         const Observer& observer)
    : target_(target), folder_(lock_folder(target)) {
  if (!resume || !try_resume(fingerprint, observer)) {
    start_over(observer);
    try {
      ResumeRecord(attempt_).begin(fingerprint);
    } catch (const Error&) {
      folder_->clear();
      throw;
    }
  }
  start_checkpoints();
}

VolumeDraft::VolumeDraft(const VolumeTarget& target, const fs::path& shared)
    : target_(target), attempt_(shared) {
  if (!is_folder(shared)) {
    fail("the draft {} cannot be seen; write to storage that all machines share", shared.string());
  }
  output_ = target_.layout->open(target_, attempt_);
  start_checkpoints();
}

VolumeDraft::~VolumeDraft() {
  const bool worth_keeping = !abandon().empty();
  checkpoints_.reset();
  output_.reset();
  if (folder_ && !worth_keeping) folder_->clear();
}

bool VolumeDraft::try_resume(const JobFingerprint& fingerprint, const Observer& observer) {
  attempt_ = folder_->attempt();
  const ResumeRecord record(attempt_);
  if (!record.has_work()) {
    observer.note(
        fmt::format("no slices of {} were kept, so it starts afresh", target_.path.string()));
    return false;
  }
  try {
    record.require_same(fingerprint);
  } catch (const Error& error) {
    fail("cannot resume {}: {}. Undo that, or leave out {} to start over", target_.path.string(),
         error.what(), vocabulary.option("resume"));
  }
  if (record.is_outdated(fingerprint)) {
    observer.note(fmt::format(
        "this release corrects the values that an earlier one gave this scan, so the kept slices "
        "of {} are made again",
        target_.path.string()));
    folder_->clear();
    return false;
  }
  output_ = target_.layout->open(target_, attempt_);
  for (const Range slices : record.kept()) {
    if (!output_->holds(slices)) record.forget(slices);
  }
  const int count = kept().count();
  require_room(target_, count);
  if (is_file(record.solver_file())) return true;
  observer.note(fmt::format("resuming {}: {} of {} slices were kept", target_.path.string(), count,
                            target_.info.grid.size[2]));
  return true;
}

void VolumeDraft::start_over(const Observer& observer) {
  if (ResumeRecord(folder_->attempt()).has_work()) {
    observer.warn(fmt::format(
        "an unfinished draft of {} is discarded; reconstructing with {} would have continued it",
        target_.path.string(), vocabulary.option("resume")));
  }
  folder_->clear();
  require_room(target_);
  attempt_ = folder_->start_over();
  output_ = target_.layout->open(target_, attempt_);
}

void VolumeDraft::start_checkpoints() {
  checkpoints_ = std::make_unique<Checkpoints>(target_.info.grid.size[2],
                                               [this](const std::vector<Range>& ranges) {
                                                 output_->sync(ranges);
                                                 ResumeRecord(attempt_).keep(ranges);
                                               });
}

SliceSet VolumeDraft::kept() const {
  const int count = target_.info.grid.size[2];
  SliceSet set(count);
  for (const Range slices : ResumeRecord(attempt_).kept()) {
    if (slices.end() <= count) set.add(slices);
  }
  return set;
}

fs::path VolumeDraft::share() {
  output_->share();
  return absolute(attempt_);
}

void VolumeDraft::write(int first_slice, std::span<const std::byte> voxels) {
  output_->write(first_slice, voxels);
  if (checkpoints_) {
    checkpoints_->add({first_slice, static_cast<int>(voxels.size() / target_.slice_bytes())});
  }
}

void VolumeDraft::save() { checkpoints_->flush(); }

std::string VolumeDraft::abandon() {
  if (!checkpoints_) return {};
  try {
    save();
  } catch (const Error&) {
    // What was saved before still counts, and the first failure is the one to report.
  }
  if (!folder_ || !record().has_work()) return {};
  const std::string work =
      is_file(record().solver_file())
          ? "a checkpoint is"
          : fmt::format("{} of {} slices are", kept().count(), target_.info.grid.size[2]);
  return fmt::format("{} kept in {}; to go on, repeat the {} with {}", work,
                     folder_->path().string(), vocabulary.call, vocabulary.option("resume"));
}

void VolumeDraft::commit(const Observer& observer) {
  // If some slices were synced, all are synced before the rename, so that a power cut loses none.
  if (checkpoints_ && (checkpoints_->stop() || kept().count() > 0)) save();
  if (const Format* format = find_written_format(target_.path); format && format->caveat) {
    if (const std::string text = format->caveat(target_.info); !text.empty()) observer.note(text);
  }
  output_->commit(observer);
  checkpoints_.reset();
}

std::unique_ptr<VoxelWriter> open_ordered_writer(const VolumeTarget& target,
                                                 const Observer& observer) {
  validate(target.info.grid);
  return std::make_unique<OrderedWriter>(target, observer);
}

}  // namespace conecl::io
