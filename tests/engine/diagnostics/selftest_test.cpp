#include "engine/diagnostics/selftest/selftest.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "host/base/text.hpp"
#include "host/opencl/program.hpp"
#include "kernels_cl/embedded.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/device.hpp"
#include "tests/support/program.hpp"

namespace conecl::test {
namespace {

using Status = diagnostics::Outcome::Status;

std::vector<std::string> kernels_defined_in(std::string_view source) {
  std::vector<std::string> names;
  bool in_declaration = false;
  for (const std::string_view line : split_lines(source)) {
    const std::vector<std::string_view> words = split_words(line.substr(0, line.find("//")), " (");
    for (std::size_t i = 0; i < words.size(); ++i) {
      if (words[0] != "#define" && lower_case(words[i]).ends_with("kernel")) in_declaration = true;
      if (in_declaration && i > 0 && words[i - 1] == "void") {
        names.emplace_back(words[i]);
        in_declaration = false;
      }
    }
  }
  return names;
}

TEST_CASE("the selftest passes, and leaves out no kernel that such a device can be given") {
  std::set<std::string> launched;
  for (const diagnostics::Check& check : diagnostics::all_checks()) {
    const diagnostics::Outcome outcome = run(check, device());
    CHECK_MESSAGE(outcome.status != Status::failed, check.name, ": ", outcome.error,
                  outcome.message);
    launched.insert(outcome.kernels.begin(), outcome.kernels.end());
  }
  int defined = 0;
  for (const auto& embedded : ocl::embedded_kernel_files()) {
    const std::string file(embedded.first);
    if (file == "filters/median_counts.cl" && device().info().type != DeviceType::cpu) continue;
    // What ran from this file, or from one that includes it.
    std::set<std::string> names;
    for (const std::string& entry : launched) {
      const std::size_t colon = entry.find(':');
      if (ocl::kernel_source(entry.substr(0, colon)).find('"' + file + '"') != std::string::npos) {
        names.insert(entry.substr(colon + 1));
      }
    }
    CHECK_MESSAGE(!names.empty(), "no check compiles ", file);
    for (const std::string& name : kernels_defined_in(embedded.second)) {
      ++defined;
      CHECK_MESSAGE(names.contains(name), "no check runs ", name, " of ", file);
    }
  }
  CHECK(defined > 40);
}

TEST_CASE("conecl selftest prints a line for each check, or JSON") {
  const ScratchFolder folder;
  const Outcome text = run_conecl(folder, "selftest --only lines");
  CHECK(text.status == 0);
  check_mentions(text.out, "passed  lines", "1 passed, 0 failed");
  const auto json = nlohmann::json::parse(
      run_conecl(folder, "selftest --json --only 'backproject texture'", "CONECL_WEAK_DEVICE=1")
          .out);
  CHECK(json["skipped"] == 1);
  check_mentions(json["checks"][0]["message"].get<std::string>(), "no images");
  CHECK(run_conecl(folder, "selftest --only nothing").status == 2);
  if (!device().info().platform.starts_with("Portable")) return;
  // PoCL can be made to lose a kernel.
  const Outcome broken = run_conecl(folder, "selftest --only means",
                                    "XDG_CACHE_HOME=$PWD POCL_EXTRA_BUILD_FLAGS=-Dadd_views=lost");
  CHECK(broken.status == 1);
  check_mentions(broken.out, "FAILED  means", "add_views");
}

TEST_CASE("a check fails on a large error, on NaN and on an exception") {
  const auto status = [](const std::function<double(const Device&)>& error) {
    return diagnostics::run({"", 1, error}, device()).status;
  };
  CHECK(status([](const Device&) { return 1; }) == Status::passed);
  CHECK(status([](const Device&) { return 1.1; }) == Status::failed);
  CHECK(status([](const Device&) { return NAN; }) == Status::failed);
  CHECK(status([](const Device&) -> double { throw Error("lost"); }) == Status::failed);
  CHECK(status([](const Device&) -> double { throw diagnostics::Unsupported{}; }) ==
        Status::skipped);
}

}  // namespace
}  // namespace conecl::test
