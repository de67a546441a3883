#include <set>

#include "tests/support/checks.hpp"
#include "tests/support/device.hpp"
#include "tests/support/program.hpp"

namespace conecl::test {
namespace {

// Our binaries, and PoCL's programs and kernels.
std::set<std::filesystem::path> compiled_files(const std::filesystem::path& cache) {
  std::set<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(cache)) {
    if (entry.path().parent_path().filename() == "verdicts") continue;
    const std::filesystem::path extension = entry.path().extension();
    if (extension == ".bin" || extension == ".bc" || extension == ".so") files.insert(entry.path());
  }
  return files;
}

TEST_CASE("a CPU compiles nothing for a second scan and mesh of other sizes") {
  if (device().info().type != DeviceType::cpu) return;
  const ScratchFolder folder;
  const auto run = [&](const std::string& arguments) {
    const Outcome outcome = run_conecl(folder, arguments, "XDG_CACHE_HOME=$PWD/cache");
    REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
    return outcome.err;
  };
  run("simulate -o first --size 24 --views 20");
  run("reconstruct first/scan.toml -o first.mha");
  run("mesh first.mha -o first.stl");
  const auto compiled = compiled_files(folder.path() / "cache");
  CHECK(!compiled.empty());

  run("simulate -o second --columns 150 --rows 37 --views 50 --arc 230 --radius 45");
  check_mentions(run("reconstruct second/scan.toml -o second.mha"), "with Parker weights",
                 "edge extension is on");
  run("mesh second.mha -o second.stl");
  CHECK(compiled_files(folder.path() / "cache") == compiled);
}

}  // namespace
}  // namespace conecl::test
