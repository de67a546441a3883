#pragma once

#include <conecl/device.hpp>
#include <conecl/observer.hpp>

#include "engine/diagnostics/data_set.hpp"
#include "host/base/fail.hpp"
#include "reconstruction/ct/projectors/launch_settings.hpp"

namespace conecl::diagnostics {

/// One candidate of a search. It counts only if `problem` is empty.
template <typename Settings>
struct TrialOf {
  Settings settings;
  double gups = 0;
  double relative_rms = 0;
  std::string problem;
};
using Trial = TrialOf<ct::LaunchSettings>;

/// Throws Error if no candidate gave the right result.
template <typename Settings>
const TrialOf<Settings>& best_trial(const std::vector<TrialOf<Settings>>& trials,
                                    std::string_view workload) {
  const TrialOf<Settings>* best = nullptr;
  for (const auto& trial : trials) {
    if (trial.problem.empty() && (best == nullptr || trial.gups > best->gups)) best = &trial;
  }
  if (best == nullptr) {
    fail("no kernel works for {}: {}", workload,
         trials.empty() ? "none fits" : trials.front().problem);
  }
  return *best;
}

struct Search {
  ct::Workload workload;
  std::vector<Trial> trials;  ///< In the order tried; the first is the built-in default.

  const Trial& winner() const { return best_trial(trials, workload.name()); }
};

/// The job that stands for a workload, cut down until `device` does it in a fraction of a second.
DataSet tuning_job(const Device& device, const ct::Workload& workload);

/// From each kernel's defaults, changes one setting at a time for as long as that gains speed and
/// `seconds` last. Every candidate's volume is checked against a double-precision sample.
Search search_settings(const Device& device, const DataSet& job, double seconds,
                       const Observer& observer);

}  // namespace conecl::diagnostics
