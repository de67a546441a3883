// Odd names, a full cache and too little memory cost no result.

#include "tests/engine/faults/faulty_runs.hpp"

namespace conecl::test {
namespace {

TEST_CASE("a record repeats its run from a folder of any name") {
  const FaultyRuns work;
  work.succeed("whole.npy");
  const std::string name = "caf\xE9 \"1\"\n[a]";
  std::filesystem::rename(work / "s", work / name);
  const std::string flags = " --size 40 40 96 --voxel 1.5 1.5 0.5 --memory 400K -o v.npy";
  REQUIRE(run_conecl(work, "reconstruct '" + name + "'" + flags).status == 0);
  REQUIRE(run_conecl(work, "reconstruct v.npy.conecl.toml -o w.npy").status == 0);
  CHECK(relative_rms(read_volume(work / "w.npy").voxels.to_float(),
                     read_volume(work / "whole.npy").voxels.to_float()) < 2e-3);
}

TEST_CASE("a name too long for the output or its record is refused before the work") {
  const FaultyRuns work;
  const std::string stem(245, 'n');
  for (const std::string& name : {stem + ".mha", stem + stem + ".mha", "new/" + stem + "%d.tif"}) {
    const Outcome outcome = work.run(name);
    check_mentions(outcome.err, "too long");
    CHECK(outcome.err.find("volume: ") == std::string::npos);
  }
  work.succeed(std::string(239, 'n') + ".mha");
  CHECK(work.hidden().empty());
}

TEST_CASE("numbered slices that runs share are warned of if the runs differ") {
  const FaultyRuns work;
  const auto mentions_unlike = [&](const std::string& flags) {
    return work.succeed("o/s_%d.tif " + flags)["warnings"].dump().find("not made alike: water") !=
           std::string::npos;
  };
  CHECK_FALSE(mentions_unlike("--slices 0:2"));
  CHECK_FALSE(mentions_unlike("--slices 2:4"));
  CHECK(mentions_unlike("--slices 4:6 --water 0.02"));
}

TEST_CASE("an OME-TIFF resumes, also from the draft of a release that wrote ImageJ's header") {
  const FaultyRuns work;
  REQUIRE(work.run("v.ome.tif", FaultyRuns::fault("full")).status == 1);
  CHECK(work.succeed("v.ome.tif --resume").at("resumed_slices") > 0);
  work.check_whole("v.ome.tif");

  REQUIRE(work.run("w.tif", FaultyRuns::fault("full")).status == 1);
  std::filesystem::rename(work / ".w.tif.draft", work / ".w.ome.tif.draft");
  const auto attempt = std::filesystem::directory_iterator(work / ".w.ome.tif.draft")->path();
  std::string stored = read_file(attempt / "resume.txt");
  work.write((attempt / "resume.txt").string(), stored.insert(stored.find("w.tif") + 1, ".ome"));
  CHECK(work.succeed("w.ome.tif --resume").at("resumed_slices") > 0);
  work.check_whole("w.ome.tif");
}

TEST_CASE("kernel caches on a full disk cost only time") {
  const ScratchFolder folder;
  folder.write("l.txt", "0 0 0 3 3 3\n");
  std::filesystem::create_directory(folder / "full-cache");
  const Outcome outcome = run_conecl(
      folder, "lines l.txt --size 4 -o v.npy",
      FaultyRuns::fault("cache") + " XDG_CACHE_HOME=" + (folder / "full-cache").string());
  CHECK_MESSAGE(outcome.status == 0, outcome.err);
  check_mentions(outcome.out, "4 voxels");
}

TEST_CASE("the least memory that a refusal names works, and a mebibyte less does not") {
  const FaultyRuns work;
  work.write("l.txt", "0 0 0 3 3 3\n");
  for (const std::string command :
       {"lines l.txt --size 1500 1500 2 -o l.npy", "mesh l.npy --level 0.5 -o l.stl",
        "reconstruct s --size 700 700 2 -o v.npy"}) {
    const auto within = [&](int mebibytes) {
      return run_conecl(work, fmt::format("{} --memory {}M", command, mebibytes));
    };
    const std::string refusal = within(1).err;
    const std::string_view before = "would do is --memory ";
    REQUIRE_MESSAGE(refusal.find(before) != std::string::npos, refusal);
    const int least = std::stoi(refusal.substr(refusal.find(before) + before.size()));
    CHECK(within(least - 1).status == 1);
    CHECK(within(least).status == 0);
  }
}

}  // namespace
}  // namespace conecl::test
