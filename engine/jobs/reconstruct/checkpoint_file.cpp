#include "engine/jobs/reconstruct/checkpoint_file.hpp"

#include <fmt/core.h>

#include <utility>

#include "host/files/atomic_file.hpp"

namespace conecl::jobs {

CheckpointFile::CheckpointFile(const io::VolumeDraft& draft, const Observer& observer)
    : draft_(draft), observer_(observer) {
  if (const auto path = draft.record().solver_file(); io::is_file(path)) earlier_.emplace(path);
}

bool CheckpointFile::is_due(std::uint64_t bytes) {
  constexpr double guessed_bytes_a_second = 5e8;
  const double cost = saving_seconds_.value_or(bytes / guessed_bytes_a_second);
  if (since_saving_.seconds() < std::max(1.0, 20 * cost)) return false;
  try {
    // The volume, which is a good part of a checkpoint, must still fit.
    require_free_space(draft_.record().solver_file(), 2 * bytes);
    return true;
  } catch (const Error& error) {
    if (!std::exchange(has_warned_, true))
      observer_.warn(fmt::format("no new checkpoint is kept: {}", error.what()));
    return false;
  }
}

void CheckpointFile::save(const std::function<void(const Append&)>& write) {
  const Stopwatch watch;
  earlier_.reset();
  AtomicFile file(draft_.record().solver_file());
  write([&](std::span<const std::byte> bytes) { file.append(bytes); });
  file.sync();
  file.commit();
  draft_.record().keep({});
  saving_seconds_ = watch.seconds();
  since_saving_ = {};
}

}  // namespace conecl::jobs
