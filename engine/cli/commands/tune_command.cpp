#include "engine/cli/arguments/device_flags.hpp"
#include "engine/cli/output/console.hpp"
#include "engine/diagnostics/pair_tuner.hpp"

namespace conecl::cli {
namespace {

struct TuneArguments : JobArguments {
  double seconds = 120;
  std::string only;
  bool verbose = false;
  bool dry_run = false;
};

constexpr std::array<ct::Workload, 4> workloads{
    {{false, true}, {false, false}, {true, true}, {true, false}}};

constexpr std::array directions{ct::Direction::forward, ct::Direction::adjoint};

// Shows and keeps the result of one search.
template <typename Trial>
Json conclude(const std::vector<Trial>& trials, const std::string& workload, const Device& device,
              const TuneArguments& arguments, Console& console) {
  for (const Trial& trial : trials) {
    if (!trial.problem.empty()) {
      console.observer().note(
          fmt::format("rejected {}: {}", describe(trial.settings), trial.problem));
    } else if (arguments.verbose) {
      console.observer().note(
          fmt::format("{:9.2f} GUPS  {}", trial.gups, describe(trial.settings)));
    }
  }
  const Trial& winner = best_trial(trials, workload);
  if (!arguments.dry_run)
    ocl::store_tuning(ocl::tuning_path(), device.info(),
                      {{workload, ct::to_tuned(winner.settings)}});
  Json result{{"workload", workload},
              {"kernel", to_string(winner.settings.kernel)},
              {"settings", describe(winner.settings)},
              {"gups", winner.gups},
              {"default_gups", trials.front().gups},
              {"candidates", trials.size()}};
  console.clear_bar();
  if (arguments.json) return result;
  fmt::print("{}",
             fill("{workload}: {gups:.2f} GUPS (default {default_gups:.2f}; {candidates} tried) "
                  "with {settings}\n",
                  result));
  std::fflush(stdout);
  return result;
}

void run_tune(const TuneArguments& arguments) {
  if (!(arguments.seconds > 0)) throw UsageError("--seconds must be above 0");
  Console console;
  const Observer& observer = console.observer();
  const Device device(arguments.device.choose(observer));
  // A file that cannot be added to is better found now than after the search.
  ocl::load_tuning(ocl::tuning_path(), device.info());
  const double seconds =
      arguments.seconds / (arguments.only.empty() ? workloads.size() + directions.size() : 1);
  Json results = Json::array();
  const auto search_for = [&](const std::string& workload, const auto& search) {
    if (!arguments.only.empty() && arguments.only != workload) return;
    observer.progress(0);
    results.push_back(conclude(search(), workload, device, arguments, console));
  };
  for (const ct::Workload& workload : workloads) {
    search_for(workload.name(), [&] {
      return search_settings(device, diagnostics::tuning_job(device, workload), seconds, observer)
          .trials;
    });
  }
  for (const ct::Direction direction : directions) {
    search_for(ct::workload_name(direction), [&] {
      return diagnostics::search_pair_settings(device, direction, seconds, observer);
    });
  }
  if (!arguments.dry_run) observer.note("kept in " + ocl::tuning_path().string());
  if (arguments.json) print_json(results);
}

}  // namespace

void add_tune(Command& program) {
  Command command = program.subcommand(
      "tune", "Search launch settings for this device, and keep them", "conecl tune --seconds 300");
  auto& arguments = command.runs(run_tune);
  std::vector<std::string> names;
  names.reserve(workloads.size() + directions.size());
  for (const ct::Workload& workload : workloads) names.push_back(workload.name());
  for (const ct::Direction direction : directions) names.push_back(ct::workload_name(direction));
  command.number("--seconds", arguments.seconds, "SECONDS",
                 "About how long to search at the most (120)");
  command.one_of("--only", arguments.only, names, "Search for one kind of job");
  command.flag("--verbose", arguments.verbose, "Show every candidate");
  command.flag("--dry-run", arguments.dry_run, "Search, but keep nothing");
  arguments.declare_device_and_json(command, "Print the winners as JSON");
}

}  // namespace conecl::cli
