// Writing over earlier files loses nothing that the user has protected, or that is another
// volume's.

#include <algorithm>
#include <conecl/volume_io.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

namespace conecl::test {
namespace {

namespace fs = std::filesystem;

Volume filled_with(float value) {
  Volume volume{{{2, 2, 3}}, Pixels(PixelType::float32, 12)};
  std::ranges::fill(volume.voxels.as<float>(), value);
  return volume;
}

bool reads_as(const fs::path& path, float value) {
  return read_volume(path).voxels.to_float() == std::vector(12, value);
}

TEST_CASE("a replaced file keeps its permissions, and a write-protected one is refused") {
  constexpr fs::perms owner_only = fs::perms::owner_read | fs::perms::owner_write;
  for (const char* name : {"v.mha", "v.mhd", "v.nii.gz", "s_%d.tif"}) {
    const ScratchFolder folder;
    const fs::path path = folder / name;
    write_volume(path, filled_with(1));
    const std::vector<fs::path> files = files_replaced_by(path);
    REQUIRE_FALSE(files.empty());
    for (const fs::path& file : files) permissions(file, owner_only);
    write_volume(path, filled_with(2));
    for (const fs::path& file : files) {
      CAPTURE(file);
      CHECK(status(file).permissions() == owner_only);
      permissions(file, fs::perms::owner_read);
      check_mentions(error_of([&] { open_volume_writer(path); }), file.filename().string(),
                     "write-protected");
      permissions(file, owner_only);
    }
    CHECK(reads_as(path, 2));
  }
}

TEST_CASE("a detached header leaves the voxels of another header alone") {
  const ScratchFolder folder;
  write_volume(folder / "v.mhd", filled_with(1));
  write_volume(folder / "v.nhdr", filled_with(2));
  CHECK(reads_as(folder / "v.mhd", 1));
  write_volume(folder / "v.mhd", filled_with(3));
  CHECK(reads_as(folder / "v.nhdr", 2));
  CHECK_FALSE(exists(folder / "v.mhd.raw"));

  fs::rename(folder / "v.mhd", folder / "kept.mhd");
  write_volume(folder / "v.mhd", filled_with(4));
  CHECK(reads_as(folder / "kept.mhd", 3));
  CHECK(reads_as(folder / "v.mhd", 4));

  fs::rename(folder / "v.mhd", folder / "kept too.mhd");
  check_mentions(error_of([&] { write_volume(folder / "v.mhd", filled_with(5)); }), "kept too.mhd");
}

TEST_CASE("the owner of a raw file may be any header that names it, even one that we cannot open") {
  for (const auto& [name, text] :
       {std::pair{"colour.mhd", "ElementNumberOfChannels = 3\r\nElementDataFile = V.RAW\r\n"},
        {"w.mha", "ElementDataFile = ./v.raw\n"},
        {"w.nrrd", "NRRD0004\ndatafile: v.raw\n"},
        {"list.nhdr", "NRRD0004\ndata file: LIST\nu.raw\nv.raw\n"}}) {
    const ScratchFolder folder;
    folder.write(name, text);
    permissions(folder.write("v.raw", "theirs"), fs::perms::owner_read);
    write_volume(folder / "v.mhd", filled_with(1));
    CHECK(read_file(folder / "v.raw") == "theirs");
    CHECK(reads_as(folder / "v.mhd", 1));
  }
}

TEST_CASE("simulate replaces no protected file, and keeps permissions") {
  constexpr fs::perms owner_only = fs::perms::owner_read | fs::perms::owner_write;
  const ScratchFolder folder;
  const auto simulate = [&] { return run_conecl(folder, "simulate -o s --size 8 --views 4"); };
  REQUIRE(simulate().status == 0);
  for (const char* name : {"s/scan.toml", "s/proj_0002.tif"}) {
    permissions(folder / name, fs::perms::owner_read);
    check_mentions(simulate().err, name, "write-protected");
    permissions(folder / name, owner_only);
    CHECK(simulate().status == 0);
    CHECK(status(folder / name).permissions() == owner_only);
  }
}

TEST_CASE("a detached header of any name reads back") {
  const ScratchFolder folder;
  float value = 0;
  for (const char* stem : {" lead", "new\nline", "new_line", "caf\xE9", "caf\xC3\xA9s", "LIST",
                           "50%", "\"a\"", "=a"}) {
    for (const char* ending : {".mhd", ".nhdr"}) {
      const fs::path path = folder / (std::string(stem) + ending);
      CAPTURE(path);
      write_volume(path, filled_with(++value));
      CHECK(reads_as(path, value));
    }
  }
}

}  // namespace
}  // namespace conecl::test
