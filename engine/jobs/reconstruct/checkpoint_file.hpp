#pragma once

#include "engine/io/files/input_file.hpp"
#include "engine/io/volume/volume_draft.hpp"
#include "host/base/stopwatch.hpp"
#include "reconstruction/ct/iterative/checkpoint_store.hpp"

namespace conecl::jobs {

/// A solver's checkpoint, in its volume's draft.
class CheckpointFile final : public ct::CheckpointStore {
 public:
  CheckpointFile(const io::VolumeDraft& draft, const Observer& observer);

  /// Saving takes a twentieth of the time at most. A disk without room gets a warning instead.
  bool is_due(std::uint64_t bytes) override;
  void save(const std::function<void(const Append&)>& write) override;
  std::uint64_t size() const override { return earlier_ ? earlier_->size() : 0; }
  void read(std::uint64_t offset, std::span<std::byte> bytes) const override {
    earlier_.value().read(offset, bytes);
  }

 private:
  const io::VolumeDraft& draft_;
  const Observer& observer_;
  std::optional<io::InputFile> earlier_;
  Stopwatch since_saving_;
  std::optional<double> saving_seconds_;
  bool has_warned_ = false;
};

}  // namespace conecl::jobs
