#include "engine/diagnostics/pair_tuner.hpp"

#include "engine/diagnostics/standard_scans.hpp"
#include "engine/diagnostics/timed_pair.hpp"
#include "host/base/stopwatch.hpp"
#include "host/memory/memory_budget.hpp"

namespace conecl::diagnostics {
namespace {

// I512, or on a small device a smaller cube, with consecutive views as a real batch has them.
TimedPair pair_tuning_job(const Device& device) {
  const DeviceInfo& info = device.info();
  StandardScan scan = standard_scan("I512");
  if (!info.discrete || ocl::memory_budget(info, 0) < std::uint64_t{4} << 30 ||
      info.max_buffer < 1 << 30) {
    scan.size = scan.columns = scan.rows = 256;
    scan.pixel *= 2;
  }
  Geometry geometry = geometry_of(scan, false);
  geometry.views.resize(info.type == DeviceType::cpu && info.compute_units < 8 ? 64 : 128);
  return {device, geometry, cube(scan.size)};
}

std::vector<ct::PairSettings> settings_near(const ct::PairSettings& from,
                                            const DeviceInfo& device) {
  std::vector<ct::PairSettings> all;
  for (const auto member : {&ct::PairSettings::run, &ct::PairSettings::group_x,
                            &ct::PairSettings::group_y, &ct::PairSettings::batch}) {
    all.emplace_back(from).*member *= 2;
    all.emplace_back(from).*member /= 2;
  }
  for (const int cap : {0, 48, 64}) {
    if (device.nvidia_generation > 0) all.emplace_back(from).registers = cap;
  }
  return all;
}

}  // namespace

std::vector<PairTrial> search_pair_settings(const Device& device, ct::Direction direction,
                                            double seconds, const Observer& observer) {
  const Stopwatch watch;
  TimedPair job = pair_tuning_job(device);
  const bool is_forward = direction == ct::Direction::forward;
  std::vector<PairTrial> trials;
  const auto attempt = [&](const ct::PairSettings& settings) {
    PairTrial& trial = trials.emplace_back(PairTrial{settings});
    try {
      job.use(is_forward ? ct::ForcedSettings{settings, {}} : ct::ForcedSettings{{}, settings});
      trial.gups = job.gups(direction, 1);
    } catch (const Error& error) {
      trial.problem = error.what();
    }
    observer.progress(std::min(1.0, watch.seconds() / seconds));
  };

  attempt(ct::pair_candidates(direction, device.info(), {}).front());
  // A smaller gain than 2 % is noise.
  for (double before = 0; true;) {
    const PairTrial best = best_trial(trials, ct::workload_name(direction));
    if (best.gups < 1.02 * before) return trials;
    before = best.gups;
    for (const ct::PairSettings& settings : settings_near(best.settings, device.info())) {
      if (watch.seconds() < seconds && can_run(settings, direction, device.info()) &&
          std::ranges::count(trials, settings, &PairTrial::settings) == 0)
        attempt(settings);
    }
  }
}

}  // namespace conecl::diagnostics
