#include <cmath>
#include <conecl/voxel_writer.hpp>
#include <fstream>

#include "engine/io/formats/formats.hpp"
#include "host/threads/parallel.hpp"
#include "tests/engine/io/foreign_images.hpp"
#include "tests/engine/io/samples.hpp"

namespace conecl::test {
namespace {

namespace fs = std::filesystem;

constexpr std::array placed_names{"v.mha", "v.mhd",    "v.nrrd", "v.nhdr",
                                  "v.nii", "v.nii.gz", "v.tif",  "out/s_%04d.tif"};

/// Unequal sides, off the origin, turned and mirrored.
Volume sample_volume() {
  const Grid grid{
      {5, 4, 3}, {0.5, 0.25, 2}, {-3, 7, 1.5}, {{{0.6, 0.8, 0}, {-0.8, 0.6, 0}, {0, 0, -1}}}};
  return {grid, counting(PixelType::float32, grid.voxels())};
}

std::size_t files_under(const ScratchFolder& folder) {
  return std::distance(fs::recursive_directory_iterator(folder.path()), {});
}

std::string metaimage(const std::string& size, const std::string& more = "") {
  return "NDims = 3\nDimSize = " + size + "\nElementType = MET_USHORT\n" + more +
         "ElementDataFile = LOCAL\n";
}

TEST_CASE("every format keeps the voxels and where they lie") {
  const ScratchFolder folder;
  const Volume volume = sample_volume();
  for (const std::string name : placed_names) {
    INFO(name);
    write_volume(folder / name, volume);
    const Volume back = read_volume(folder / name);
    CHECK(back.grid.size == volume.grid.size);
    CHECK(bytes_of(back.voxels) == bytes_of(volume.voxels));
    for (const Vec3& index : {Vec3{}, Vec3{4, 0, 0}, Vec3{0, 3, 0}, Vec3{0, 0, 2}}) {
      CHECK(norm(back.grid.position(index) - volume.grid.position(index)) < 1e-6);
    }
    const VolumeInfo info = read_volume_info(folder / name);
    CHECK(info.has_spacing);
    CHECK(info.files == files_replaced_by(folder / name));
  }
  CHECK(voxels_of(folder / "out") == volume.voxels.to_float());
  write_volume(folder / "v.npy", volume);
  CHECK(voxels_of(folder / "v.npy") == volume.voxels.to_float());
  CHECK_FALSE(read_volume_info(folder / "v.npy").has_spacing);
}

TEST_CASE("an integer volume states its range, and reading undoes it") {
  const ScratchFolder folder;
  Volume volume = sample_volume();
  volume.voxels.as<float>()[20] = NAN;
  for (const PixelType type : {PixelType::uint8, PixelType::uint16}) {
    for (const std::string name : placed_names) {
      INFO(name);
      Heard heard;
      write_volume(folder / name, volume, {type, std::array{10.0, 50.0}}, heard.observer);
      check_mentions(heard.notes, "0 stands for 10", "20 of 60 voxels");
      const auto reader = open_volume(folder / name);
      CHECK(reader->info().type == type);
      std::vector<float> last_two(40);
      reader->read(1, last_two);
      CHECK(last_two[0] == 10);
      for (int i = 1; i < 40; ++i) {
        CHECK(std::abs(last_two[i] - std::min(20 + i, 50)) <
              (type == PixelType::uint8 ? 0.08 : 4e-4));
      }
    }
  }
  write_volume(folder / "mask.mha", sample_volume(), {PixelType::uint8, std::array{0.0, 255.0}});
  CHECK(bytes_of(read_volume(folder / "mask.mha").voxels) ==
        bytes_of(counting(PixelType::uint8, 60)));
}

TEST_CASE("voxels of every type can be stored as they are") {
  using enum PixelType;
  const ScratchFolder folder;
  const Grid grid = sample_volume().grid;
  std::vector<std::string> names(placed_names.begin(), placed_names.end());
  names.emplace_back("v.npy");
  for (const PixelType type : {uint8, int8, uint16, int16, uint32, int32, float32}) {
    const Pixels voxels = counting(type, grid.voxels(), -30);
    const std::size_t slice = voxels.bytes().size() / 3;
    for (const std::string& name : names) {
      INFO(name, " of ", std::string(to_string(type)));
      const auto writer = open_voxel_writer(folder / name, grid, type);
      writer->write(0, voxels.bytes().first(slice));
      writer->write(1, voxels.bytes().subspan(slice));
      writer->finish();
      const Volume back = read_volume(folder / name);
      CHECK(back.voxels.type() == type);
      CHECK(bytes_of(back.voxels) == bytes_of(voxels));
    }
  }
}

TEST_CASE("a writer refuses a bad name or range before any work") {
  const ScratchFolder folder;
  const auto refusal = [&](const char* name, const WriteOptions& options = {}) {
    return error_of([&] { open_volume_writer(folder / name, options); });
  };
  check_mentions(refusal("v.vtk"), "v.vtk", ".nii.gz");
  check_mentions(refusal("missing/v.mha"), "no folder");
  check_mentions(refusal("s_%03d.mha"), "numbered slices", "slice_%04d.tif");
  check_mentions(refusal("v.mha", {PixelType::uint16}), "output_range");
  check_mentions(refusal("v.mha", {PixelType::uint8, std::array{1.0, 1.0}}), "must rise");
  const Grid petabyte{{max_side, max_side, max_side}};
  check_mentions(error_of([&] { open_volume_writer(folder / "v.mha")->begin(petabyte); }), "free");
  CHECK(files_under(folder) == 0);
}

TEST_CASE("an unfinished volume leaves nothing, and the earlier one stays") {
  const Volume volume = sample_volume();
  for (const std::string name : placed_names) {
    INFO(name);
    const ScratchFolder folder;
    const auto break_off = [&] {
      const auto writer = open_volume_writer(folder / name);
      writer->begin(volume.grid);
      writer->write(0, std::vector<float>(40));
      check_mentions(error_of([&] { writer->write(1, std::vector<float>(20)); }), "not the next");
      check_mentions(error_of([&] { writer->finish(); }), "40 of its 60");
    };
    break_off();
    CHECK(files_under(folder) == 0);
    write_volume(folder / name, volume);
    const std::size_t files = files_under(folder);
    break_off();
    CHECK(files_under(folder) == files);
    CHECK(voxels_of(folder / name) == volume.voxels.to_float());
  }
}

TEST_CASE("slices are a whole set or an error") {
  const ScratchFolder folder;
  const fs::path slices = folder / "s%d.tif";
  write_volume(slices, {{{2, 2, 12}}, counting(PixelType::uint8, 48)});
  write_volume(slices, {{{2, 2, 11}}, counting(PixelType::uint8, 44, 1)});
  CHECK(voxels_of(slices) == counting(PixelType::uint8, 44, 1).to_float());
  fs::remove(folder / "s4.tif");
  check_mentions(error_of([&] { read_volume(slices); }), "s4.tif is missing");
}

TEST_CASE("a compressed volume is read in any order from many threads") {
  const ScratchFolder folder;
  const Volume volume{{{301, 211, 24}}, counting(PixelType::uint16, std::size_t{301} * 211 * 24)};
  write_volume(folder / "v.nii.gz", volume);
  folder.write("v.mha", metaimage("301 211 24", "CompressedData = True\n") +
                            deflated(bytes_of(volume.voxels)));
  for (const char* name : {"v.nii.gz", "v.mha"}) {
    const auto reader = open_volume(folder / name);
    std::vector<float> voxels(volume.grid.voxels());
    const std::size_t count = volume.grid.slice_voxels();
    parallel_for(24, [&](std::size_t i) {
      const int slice = i * 7 % 24;
      reader->read(slice, std::span(voxels).subspan(slice * count, count));
    });
    CHECK(voxels == volume.voxels.to_float());
  }
}

TEST_CASE("headers of other programs are understood") {
  const ScratchFolder folder;
  const std::string two_pixels("\x01\x02\x03\x04", 4);
  const std::vector<float> high_first{0x0102, 0x0304};
  folder.write("Data #1.RAW", "skip" + two_pixels);
  const Volume meta = read_volume(folder.write(
      "a.mhd",
      as_utf16("NDims = 2\nDimSize = 2 1\nElementSize = 0,5 2\nElementByteOrderMSB = TRUE\n"
               "HeaderSize = -1\nElementType = MET_SHORT\nElementDataFile = data #1.raw\n")));
  CHECK(meta.voxels.to_float() == high_first);
  CHECK(meta.grid.spacing == Vec3{0.5, 2, 1});

  const Volume nrrd = read_volume(folder.write(
      "a.nrrd",
      "NRRD0005\r\n# note: x\r\ntype: unsigned short\r\ndimension: 3\r\nsizes: 2 1 1\r\nendian: "
      "big\r\n"
      "space: right-anterior-superior\r\nspace units: \"cm\" \"cm\" \"cm\"\r\nencoding: raw\r\n"
      "space directions: (1, 0, 0) (0,-2,0) (0,0,3)\r\nspace origin: (1,2,3)\r\n\r\n" +
          two_pixels));
  CHECK(nrrd.voxels.to_float() == high_first);
  CHECK(nrrd.grid.position({1, 1, 1}) == Vec3{-20, 0, 60});

  const std::array<std::int32_t, 4> sides_and_limits{2, 1, 1, 0};
  const std::array spacings{0.5, 2.0, 3.0};
  const Volume headed = read_volume(folder.write(
      "headed.raw", std::string(reinterpret_cast<const char*>(&sides_and_limits), 16) + two_pixels +
                        std::string(reinterpret_cast<const char*>(&spacings), 24)));
  CHECK(headed.voxels.to_float() == std::vector<float>{0x0201, 0x0403});
  CHECK(headed.grid.spacing == Vec3{0.5, 2, 3});
}

TEST_CASE("sizes that the file cannot hold are refused from the header") {
  const ScratchFolder folder;
  const auto refusal = [&](const std::string& content) {
    return error_of([&] { read_volume(folder.write("a.mha", content)); });
  };
  const std::string packed = "CompressedData = True\n";
  check_mentions(refusal(metaimage("8000 8000 8000")), "a.mha", "cut off");
  check_mentions(refusal(metaimage("8000 8000 8000", packed) + deflated("x")), "cannot hold");
  check_mentions(refusal(metaimage("4294967297 1 1") + "ab"), "4294967297 columns");
  check_mentions(refusal(metaimage("2 2 2", packed) + deflated(std::string(1 << 20, 'x'))),
                 "longer");
  check_mentions(refusal(metaimage("2 2 2") + std::string(64, 'x')), "64 bytes of pixels");
  check_mentions(refusal(std::string(1 << 20, 'x')), "does not end");
}

TEST_CASE("large volumes take the wider variant of a format") {
  const ScratchFolder folder;
  write_volume(folder / "long.nii", {{{40000, 1, 2}}, counting(PixelType::uint8, 80000)});
  CHECK(voxels_of(folder / "long.nii") == counting(PixelType::uint8, 80000).to_float());

  // Only the header and the last row are written; the rest of the 5 GiB is a hole.
  io::StackInfo info;
  info.grid.size = {2048, 2048, 320};
  const std::string for_imagej = io::tiff_header(info, "");
  CHECK(for_imagej.starts_with("II*"));
  check_mentions(for_imagej.substr(0, 400), "images=320");
  // Where the BigTIFF of release 0.1.0 had its first pixel, which its drafts rely on.
  CHECK(for_imagej.size() == 16 + 320 * (8 + 13 * 20 + 8) + 64);
  check_mentions(io::tiff_caveat(info), ".ome.tif");
  CHECK(io::tiff_caveat(io::picture_info(4, 4, PixelType::uint8)).empty());
  const std::string for_ome = io::ome_tiff_header(info, "");
  CHECK(for_ome.starts_with("II+"));
  for (const std::string& header : {for_imagej, for_ome}) {
    const fs::path big = folder.write("big.tif", header);
    const Pixels row = counting(PixelType::float32, 2048);
    fs::resize_file(big, header.size() + 4 * (info.grid.voxels() - row.size()));
    std::ofstream(big, std::ios::binary | std::ios::app) << bytes_of(row);
    std::vector<float> last_row(2048);
    io::open_stack(big)->read_values(319, {2047, 1}, last_row);
    CHECK(last_row == row.to_float());
  }
}

TEST_CASE("an OME-TIFF keeps the grid and the scaling") {
  const ScratchFolder folder;
  const Volume volume{
      {{2, 1, 2}, {0.1, 0.2, 0.3}, {-1, 2, 3}, {{{0, 1, 0}, {1, 0, 0}, {0, 0, -1}}}},
      counting(PixelType::float32, 4)};
  for (const char* name : {"v.ome.tif", "v.OME.tiff", "s_%d.ome.tif"}) {
    write_volume(folder / name, volume, {PixelType::uint16, {{-32768, 32767}}});
    const VolumeInfo info = read_volume_info(folder / name);
    CHECK(info.grid == volume.grid);
    CHECK(info.warnings.empty());
    check_mentions(read_file(info.files[0]), "<OME ",
                   R"(PhysicalSizeZ="0.3" PhysicalSizeZUnit="mm")");
    const std::vector<float> read = voxels_of(folder / name), written = volume.voxels.to_float();
    for (int i = 0; i < 4; ++i) CHECK(std::abs(read.at(i) - written[i]) <= 0.5);
  }
}

TEST_CASE("a volume cut at any length is refused") {
  const ScratchFolder folder;
  for (const char* name :
       {"v.mha", "v.nrrd", "v.nii", "v.nii.gz", "v.npy", "v.tif", "v.mhd", "w.nhdr"}) {
    write_volume(folder / name, sample_volume());
    check_every_cut(folder / name, voxels_of);
  }
  const std::string packed = deflated(bytes_of(counting(PixelType::uint16, 60)));
  check_every_cut(folder.write("z.mha", metaimage("5 4 3", "CompressedData = True\n") + packed),
                  voxels_of);
}

}  // namespace
}  // namespace conecl::test
