#include <conecl/scan.hpp>

#include "engine/cli/arguments/scan_flags.hpp"
#include "engine/cli/output/console.hpp"
#include "engine/jobs/describe.hpp"
#include "engine/jobs/output_guard.hpp"
#include "host/base/text.hpp"
#include "host/files/atomic_file.hpp"

namespace conecl::cli {
namespace {

struct InspectArguments {
  ScanFlags scan;
  std::string output;
  bool json = false;
};

void inspect_volume(const InspectArguments& arguments) {
  const VolumeInfo info = read_volume_info(arguments.scan.path());
  Console console;
  for (const std::string& warning : info.warnings)
    console.observer().warn(arguments.scan.path() + ": " + warning);
  if (arguments.json) {
    Json facts = jobs::listing(info);
    facts["warnings"] = console.warnings();
    return print_json(facts);
  }
  fmt::print("a volume of {}\nstored as {}{}\n", jobs::describe_grid(info.grid),
             to_string(info.type),
             info.has_spacing ? "" : "; the file " + jobs::missing_spacing(info));
}

void print_scan(const Json& facts) {
  const auto is_set = [&](const char* key) {
    return facts.at(key).is_number() && facts.at(key) != 0;
  };
  const bool is_cone = facts.at("beam") == "cone";
  struct Line {
    const char* key;
    const char* unit = "";
    bool shown = true;
  };
  for (const auto& [key, unit, shown] :
       {Line{"views"}, Line{"columns"}, Line{"rows"}, Line{"pixel_type"},
        Line{"beam", "", !is_cone}, Line{"detector", "", facts.at("detector") != "flat"},
        Line{"source_to_axis", " mm", is_cone}, Line{"source_to_detector", " mm", is_cone},
        Line{"pixel", " mm"}, Line{"arc", " degrees"},
        Line{"feed_per_turn", " mm", is_set("feed_per_turn")},
        Line{"elevation_deg", " degrees", is_set("elevation_deg")},
        Line{"axis_offset", " mm", is_set("axis_offset")}}) {
    if (!shown) continue;
    const Json& fact = facts.at(key);
    const auto number = [](const Json& value) {
      return fmt::format("{:.8g}", value.get<double>());
    };
    const std::string text = fact.is_null()     ? "unknown"
                             : fact.is_string() ? fact.get<std::string>()
                             : fact.is_array()  ? number(fact[0]) + " x " + number(fact[1]) + unit
                                                : number(fact) + unit;
    fmt::print("{:<20}{}\n", key, text);
  }
  fmt::print("{:<20}{}\n", "images", facts.at("images_found") == true ? "found" : "not found");
}

void run_inspect(const InspectArguments& arguments) {
  if (arguments.output.empty() && arguments.scan.names_volume()) return inspect_volume(arguments);
  const std::filesystem::path output = arguments.output;
  if (!output.empty() && lower_case(output.extension().string()) != ".toml") {
    throw UsageError("-o writes a scan file, so its name must end in .toml");
  }
  Console console;
  const ScanSettings settings = arguments.scan.settings(console.observer());
  const ScanDescription scan = describe_scan(settings, console.observer());
  if (!output.empty()) {
    const std::filesystem::path input = arguments.scan.path();
    jobs::refuse_overwriting({output}, {input, input / "scan.toml"});
    write_text_file(output, to_toml(settings, absolute(output).parent_path()));
    console.observer().note("wrote " + arguments.output);
  }
  Json facts = jobs::listing(scan);
  facts["warnings"] = console.warnings();
  if (arguments.json) return print_json(facts);
  print_scan(facts);
}

}  // namespace

void add_inspect(Command& program) {
  Command command = program.subcommand(
      "inspect", "What a scan, a scanner's file or a volume holds; the images may be absent",
      "conecl inspect part.xtekct -o scan.toml");
  auto& arguments = command.runs(run_inspect);
  command.text("-o,--output", arguments.output, "FILE.toml", "Write the equivalent scan file");
  command.flag("--json", arguments.json, "Print the result as JSON");
  arguments.scan.declare(command, "file",
                         "A scan file, a scanner's file, a folder of images, or a volume");
}

}  // namespace conecl::cli
