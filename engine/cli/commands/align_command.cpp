#include "engine/cli/arguments/device_flags.hpp"
#include "engine/cli/arguments/scan_flags.hpp"
#include "engine/cli/output/console.hpp"
#include "engine/jobs/aligned_scan.hpp"
#include "engine/jobs/findings/findings.hpp"

namespace conecl::cli {
namespace {

struct AlignArguments : JobArguments {
  ScanFlags scan;
  std::string hold;
};

void run_align(const AlignArguments& arguments) {
  Console console(arguments.json);
  const Observer& observer = console.observer();
  ScanSettings settings = arguments.scan.settings(observer);
  const bool find_offset = arguments.hold != "offset";
  const bool find_roll = arguments.hold != "roll";
  if ((!find_offset && settings.find_centre_offset) || (!find_roll && settings.find_roll)) {
    throw UsageError(fmt::format("--hold {} needs a number to hold, not \"auto\"; pass {}",
                                 arguments.hold,
                                 flag_of(find_roll ? "centre_offset_px" : "roll_deg")));
  }
  const ScanSettings asked = settings;
  Scan scan = open_scan(settings, observer);
  jobs::find_layout(settings, scan, observer);
  jobs::warn_of_misfit(asked, scan, observer);
  const Device device(arguments.device.choose(observer));
  const Alignment found = jobs::align_scan(device, scan, find_offset, find_roll, observer);
  if (std::isinf(find_offset ? found.centre_offset_uncertainty_px : found.roll_uncertainty_deg)) {
    throw Error("nothing was found; `conecl preview --sweep` helps to choose the values by eye");
  }
  console.print(jobs::listing(found), {&device, 1}, [&](const Json&) {
    return fmt::format("{}\n{}\n", jobs::describe_centre_offset(found), jobs::describe_roll(found));
  });
}

}  // namespace

void add_align(Command& program) {
  Command command = program.subcommand("align", "Find the centre offset and the detector's roll",
                                       "conecl align scan.toml\n"
                                       "conecl align scan.toml --hold roll --roll-deg 0");
  auto& arguments = command.runs(run_align);
  command.one_of("--hold", arguments.hold, {"offset", "roll"},
                 "Keep this at the scan's value, and find only the other");
  arguments.declare_device_and_json(command);
  arguments.scan.declare(command, "scan", "A scan file, a scanner's file, or a folder of images",
                         {"projections", "geometry", "corrections"});
}

}  // namespace conecl::cli
