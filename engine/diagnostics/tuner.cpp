#include "engine/diagnostics/tuner.hpp"

#include <algorithm>

#include "engine/diagnostics/accuracy.hpp"
#include "engine/diagnostics/timing.hpp"
#include "host/memory/memory_budget.hpp"
#include "host/opencl/quirks.hpp"
#include "host/threads/parallel.hpp"
#include "reconstruction/ct/projectors/device_volume.hpp"

namespace conecl::diagnostics {
namespace {

std::vector<ct::LaunchSettings> neighbours(const ct::LaunchSettings& from,
                                           const DeviceInfo& device) {
  std::vector<ct::LaunchSettings> all;
  const auto with = [&](int ct::LaunchSettings::*field, int value, int least, int most) {
    if (value < least || value > most || value == from.*field) return;
    all.push_back(from);
    all.back().*field = value;
  };
  const auto scale = [&](int ct::LaunchSettings::*field, int least, int most) {
    with(field, from.*field * 2, least, most);
    with(field, from.*field / 2, least, most);
  };
  scale(&ct::LaunchSettings::run, 4, from.kernel == Kernel::cpu ? 256 : 64);
  scale(&ct::LaunchSettings::group_x, 8, 128);
  scale(&ct::LaunchSettings::group_y, 1, 64);
  scale(&ct::LaunchSettings::batch, 16, 128);
  if (from.kernel == Kernel::cpu && device.float_lanes >= 16) {
    with(&ct::LaunchSettings::lanes, 8 - from.lanes, 0, 8);
  }
  if (from.kernel == Kernel::cpu) with(&ct::LaunchSettings::pairs, 1 - from.pairs, 0, 1);
  if (from.uses_tiles()) {
    for (const auto& [pairs, direct_copy] : {std::pair{0, 0}, {0, 1}, {1, 0}}) {
      all.push_back(from);
      all.back().pairs = pairs;
      all.back().direct_copy = direct_copy;
    }
    for (const int cap : {0, 48, 64, 80, 96}) {
      if (device.nvidia_generation > 0) with(&ct::LaunchSettings::registers, cap, 0, 255);
    }
  }
  for (const int step : {1, -1}) {
    if (from.kernel == Kernel::hybrid) {
      with(&ct::LaunchSettings::texture_eighths, from.texture_eighths + step, 1, 7);
    }
  }
  return all;
}

class Searcher {
 public:
  Searcher(const Device& device, const DataSet& job, double seconds, const Observer& observer)
      : device_(device), job_(job), seconds_(seconds), observer_(observer), exact_(job, 24) {
    search_.workload = ct::classify(job.geometry);
  }

  Search run() {
    std::vector<Trial> starts;
    for (const ct::LaunchSettings& settings :
         ct::default_settings(device_.info(), search_.workload)) {
      // The GPU kernels are many times slower on a CPU, and the other way round.
      const bool suits =
          (settings.kernel == Kernel::cpu) == (device_.info().type == DeviceType::cpu);
      const auto same_kernel = [&](const Trial& t) { return t.settings.kernel == settings.kernel; };
      if (!suits || std::any_of(starts.begin(), starts.end(), same_kernel)) continue;
      if (const auto trial = best_of({settings})) starts.push_back(*trial);
    }
    std::sort(starts.begin(), starts.end(),
              [](const auto& a, const auto& b) { return a.gups > b.gups; });
    for (Trial best : starts) {
      if (best.gups < 0.5 * starts.front().gups) break;
      // A smaller gain than 1 % is noise.
      while (const auto next = best_of(neighbours(best.settings, device_.info()))) {
        if (next->gups < 1.01 * best.gups) break;
        best = *next;
      }
    }
    return search_;
  }

 private:
  std::optional<Trial> best_of(const std::vector<ct::LaunchSettings>& candidates) {
    std::vector<ct::KernelShape> shapes;
    for (const ct::LaunchSettings& settings : candidates) {
      std::string obstacle;
      const auto shape = ct::fit_kernel(device_.info(), settings, job_.geometry, obstacle);
      const auto same = [&](const Trial& trial) { return trial.settings == shape->settings; };
      if (shape && std::none_of(search_.trials.begin(), search_.trials.end(), same)) {
        shapes.push_back(*shape);
      }
    }
    if (ocl::compiles_in_parallel(device_.info()) && !out_of_time()) compile_ahead(shapes);
    std::optional<Trial> best;
    for (const ct::KernelShape& shape : shapes) {
      if (out_of_time()) break;
      const Trial& trial = search_.trials.emplace_back(attempt(shape));
      if (trial.problem.empty() && (!best || trial.gups > best->gups)) best = trial;
      observer_.progress(std::min(1.0, watch_.seconds() / seconds_));
    }
    return best;
  }

  bool out_of_time() const { return !search_.trials.empty() && watch_.seconds() > seconds_; }

  void compile_ahead(const std::vector<ct::KernelShape>& shapes) {
    parallel_for(shapes.size(), [&](std::size_t i) {
      try {
        ct::backprojection_kernel(device_.runtime(), shapes[i]);
      } catch (const Error&) {
        return;  // attempt() gets the same error, and records it.
      }
    });
  }

  Trial attempt(const ct::KernelShape& shape) {
    Trial trial{shape.settings};
    try {
      ct::DeviceVolume volume(device_.runtime(), shape, job_.geometry, job_.border);
      const std::vector<ct::ViewBatch> batches =
          volume.upload_all(job_.geometry.views, job_.images.as<float>());
      const double seconds = median_seconds(1, [&] { volume.backproject(batches); });
      trial.gups = job_.updates() / seconds / 1e9;
      trial.relative_rms =
          exact_.check([&](int y, int z, std::span<float> row) { volume.read_row(y, z, row); })
              .relative_rms;
      if (!(trial.relative_rms < (shape.settings.uses_texture() ? 1e-3 : 1e-4))) {
        trial.problem =
            fmt::format("wrong result, with a relative error of {:.1e}", trial.relative_rms);
      }
    } catch (const Error& error) {
      trial.problem = error.what();
    }
    return trial;
  }

  const Device& device_;
  const DataSet& job_;
  double seconds_;
  const Observer& observer_;
  ExactSample exact_;
  Stopwatch watch_;
  Search search_;
};

}  // namespace

DataSet tuning_job(const Device& device, const ct::Workload& workload) {
  const StandardScan scan = standard_scan(workload.coarse    ? "R512"
                                          : workload.upright ? "M1024"
                                                             : "R1024");
  Geometry geometry = geometry_of(scan, !workload.upright);
  const DeviceInfo& info = device.info();
  const std::uint64_t budget = ocl::memory_budget(info, 0);
  // Consecutive views, as a real batch has; they turn far enough to give every shape of footprint.
  geometry.views.resize(budget < (std::uint64_t{3} << 30) ? 32 : 128);
  const Grid whole = cube(scan.size);
  const double updates = info.compute_units *
                         (info.discrete ? 1.1e9 : 1.1e9 / (info.type == DeviceType::cpu ? 1 : 16));
  const double affordable = std::min(updates / geometry.views.size(), budget / 2.0 / sizeof(float));
  // A thinner slab where that is enough, and a smaller square of it where that would be too thin.
  const int slices =
      std::clamp(static_cast<int>(affordable / whole.slice_voxels()) / 128 * 128, 128, scan.size);
  const int side =
      std::clamp(static_cast<int>(std::sqrt(affordable / slices)) / 64 * 64, 128, scan.size);
  return stand_in(geometry, Grid::centred({side, side, slices}, whole.spacing));
}

Search search_settings(const Device& device, const DataSet& job, double seconds,
                       const Observer& observer) {
  return Searcher(device, job, seconds, observer).run();
}

}  // namespace conecl::diagnostics
