#include "host/opencl/verdicts.hpp"

namespace conecl::ocl {

// On disk a verdict is a line, since the cache keeps nothing that is empty.
std::optional<std::string> Verdicts::find(const std::string& question) {
  const std::lock_guard lock(mutex_);
  if (const auto found = known_.find(question); found != known_.end()) return found->second;
  const auto line = disk_.load(circumstances_ + question);
  if (!line) return std::nullopt;
  return known_[question] = std::string(line->begin(), line->end() - 1);
}

void Verdicts::keep(const std::string& question, const std::string& verdict) {
  const std::lock_guard lock(mutex_);
  known_[question] = verdict;
  const std::string line = verdict + '\n';
  disk_.store(circumstances_ + question, {line.begin(), line.end()});
}

}  // namespace conecl::ocl
