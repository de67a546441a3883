#include <nlohmann/json.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/program.hpp"

namespace conecl::test {
namespace {

void simulate(const ScratchFolder& folder, const std::string& flags = {}) {
  const Outcome made = run_conecl(
      folder,
      "simulate -o scan --size 96 --views 90 --centre-offset-px 2.7 --roll-deg -1.3 " + flags);
  REQUIRE(made.status == 0);
}

}  // namespace

TEST_CASE("align finds both values, and holds one on request") {
  const ScratchFolder folder;
  simulate(folder);
  const Outcome both = run_conecl(folder, "align scan --centre-offset-px 0 --roll-deg 0 --json");
  REQUIRE(both.status == 0);
  const auto found = nlohmann::json::parse(both.out);
  CHECK(std::abs(found.at("centre_offset_px").get<double>() - 2.7) < 0.15);
  CHECK(std::abs(found.at("roll_deg").get<double>() + 1.3) < 0.15);
  CHECK(found.at("centre_offset_uncertainty_px").get<double>() < 0.15);
  CHECK(found.at("opposite_direction_fits_better") == false);
  CHECK(found.at("warnings").empty());

  check_mentions(run_conecl(folder, "align scan --hold roll").out, "centre_offset_px = 2.",
                 "roll_deg = -1.3  # held");
  CHECK(run_conecl(folder, "align scan --hold roll --roll-deg auto").status == 2);
}

TEST_CASE("auto is replaced by the numbers found, so that the record repeats the run") {
  const ScratchFolder folder;
  simulate(folder);
  const Outcome first = run_conecl(
      folder, "reconstruct scan --centre-offset-px auto --roll-deg auto --size 24 -o a.npy --json");
  REQUIRE(first.status == 0);
  check_mentions(first.err, "aligned: centre_offset_px = 2.", "aligned: roll_deg = -1.");
  const std::string record = nlohmann::json::parse(first.out).at("record");
  const Outcome again = run_conecl(folder, "reconstruct " + record + " -o b.npy");
  REQUIRE(again.status == 0);
  CHECK(again.err.find("aligned") == std::string::npos);
  CHECK((read_file(folder / "a.npy") == read_file(folder / "b.npy")));
}

TEST_CASE("a scanner's direction that the images contradict gets a warning") {
  for (const int arc : {360, 220}) {
    INFO(arc);
    const ScratchFolder folder;
    simulate(folder, "--arc " + std::to_string(arc));
    const auto said = [&](int sector, const std::string& flags) {
      folder.write(
          "scan/proj_.pca",
          "[Geometry]\nFOD=300\nFDD=600\nVoxelSizeX=0.6667\ncx=49\n[Image]\nDimX=96\nDimY=96\n"
          "[CT]\nNumberImages=90\nRotationSector=" +
              std::to_string(sector));
      const Outcome outcome = run_conecl(folder, "reconstruct scan/proj_.pca --dry-run " + flags);
      REQUIRE(outcome.status == 0);
      return outcome.err;
    };
    check_mentions(said(-arc, ""), "warning: the images contradict",
                   "--arc " + std::to_string(arc));
    check_mentions(said(arc, "--mirror --centre-offset-px auto"), "contradict the turning");
    CHECK(said(arc, "").find("contradict the turning") == std::string::npos);
    CHECK(said(arc, "--arc " + std::to_string(-arc)).find("contradict the turning") ==
          std::string::npos);
  }
}

TEST_CASE("lists of files and of views are flags too") {
  const ScratchFolder folder;
  REQUIRE(run_conecl(folder, "simulate -o s --size 16 --views 24 --air 40000").status == 0);
  for (const std::string flags :
       {"s --flat s/proj_0000.tif s/proj_0023.tif --skip-views 3 7:10 --mirror",
        "--flat s/proj_0000.tif --skip-views 7-9,3 --flat=s/proj_0023.tif --mirror s"}) {
    REQUIRE(run_conecl(folder, "inspect " + flags + " --views 22 -o a.toml").status == 0);
    check_mentions(read_file(folder / "a.toml"), R"(flat = ["s/proj_0000.tif", "s/proj_0023.tif"])",
                   R"(skip_views = [3, "7:10"])", "mirror = true");
  }
  check_mentions(run_conecl(folder, "inspect s --pixel 1,5").err, "warning", "write 1.5");
}

TEST_CASE("a scan that cannot be aligned fails instead of guessing") {
  const ScratchFolder folder;
  simulate(folder, "--arc 100");
  for (const std::string command :
       {"align scan", "reconstruct scan --centre-offset-px auto -o a.npy"}) {
    const Outcome outcome = run_conecl(folder, command);
    CHECK(outcome.status == 1);
    check_mentions(outcome.err, "no opposite rays", "--sweep");
  }
}

}  // namespace conecl::test
