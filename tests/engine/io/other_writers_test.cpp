// Forms that cameras and other programs write, and conecl does not.

#include <fmt/core.h>

#include <conecl/volume_io.hpp>

#include "tests/engine/io/foreign_images.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/files.hpp"

namespace conecl::test {
namespace {

int packed_value(int column, int row, int bits) {
  return (column * 397 + row * 1201 + 3) % (1 << bits);
}

void write_packed_tiff(const std::filesystem::path& path, int bits, const TiffStyle& style) {
  TIFF* tiff = TIFFOpen(path.c_str(), style.mode);
  const int width = style.tiled ? 16 : page_columns;
  const int height = style.tiled ? 16 : 4;
  TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, page_columns);
  TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, page_rows);
  TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, bits);
  TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  TIFFSetField(tiff, TIFFTAG_COMPRESSION, style.compression);
  if (style.tiled) TIFFSetField(tiff, TIFFTAG_TILEWIDTH, width);
  TIFFSetField(tiff, style.tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, height);
  const int row_bytes = (width * bits + 7) / 8;
  int piece = 0;
  for (int top = 0; top < page_rows; top += height) {
    for (int left = 0; left < page_columns; left += width) {
      const int rows = style.tiled ? height : std::min(height, page_rows - top);
      std::vector<std::uint8_t> bytes(static_cast<std::size_t>(rows) * row_bytes);
      for (int row = 0; row < rows; ++row) {
        for (int bit = 0; bit < width * bits; ++bit) {
          const int value = packed_value(left + bit / bits, top + row, bits);
          bytes[row * row_bytes + bit / 8] |= (value >> (bits - 1 - bit % bits) & 1)
                                              << (7 - bit % 8);
        }
      }
      (style.tiled ? TIFFWriteEncodedTile : TIFFWriteEncodedStrip)(tiff, piece++, bytes.data(),
                                                                   std::ssize(bytes));
    }
  }
  TIFFClose(tiff);
}

TEST_CASE("packed pixels of 10, 12 and 14 bits keep their numbers") {
  const ScratchFolder folder;
  for (const int bits : {10, 12, 14}) {
    std::vector<float> expected(page_pixels);
    for (int i = 0; i < std::ssize(expected); ++i)
      expected[i] = packed_value(i % page_columns, i / page_columns, bits);
    for (const TiffStyle& style :
         {TiffStyle{}, {.mode = "wb"}, {.compression = COMPRESSION_ADOBE_DEFLATE, .tiled = true}}) {
      write_packed_tiff(folder / "p.tif", bits, style);
      const Volume read = read_volume(folder / "p.tif");
      CHECK(read.voxels.type() == PixelType::uint16);
      CHECK(read.voxels.to_float() == expected);
    }
  }
}

TEST_CASE("ImageJ's units are read by symbol or by name") {
  const ScratchFolder folder;
  const auto info_with = [&](std::string_view units) {
    const std::string text = fmt::format("ImageJ=1.54\nimages=3\nslices=3\n{}\nspacing=2\n", units);
    write_tiff<std::uint8_t>(folder / "v.tif", {.description = text.c_str()});
    return read_volume_info(folder / "v.tif");
  };
  for (const auto& [unit, millimetres] : {std::pair{"micrometer", 1e-3},
                                          {"Microns", 1e-3},
                                          {"millimeters", 1.0},
                                          {"nanometer", 1e-6},
                                          {"centimetres", 10.0},
                                          {"inches", 25.4}}) {
    CHECK(info_with(fmt::format("unit={}", unit)).grid.spacing.z == 2 * millimetres);
  }
  CHECK(info_with("unit=ms").grid.spacing.z == 1);
  check_mentions(error_of([&] { info_with("unit=mm\nzunit=sec"); }), "zunit", "'sec'");
}

TEST_CASE(
    "a NRRD may have pixels for units, an unknown spacing, or voxels that end a gzip stream") {
  const ScratchFolder folder;
  const std::string start = "NRRD0004\ntype: uchar\ndimension: 3\nsizes: 1 1 2\n";
  const auto info_with = [&](const std::string& fields) {
    return read_volume_info(folder.write("v.nrrd", start + fields + "\nencoding: raw\n\nab"));
  };
  CHECK(info_with("spacings: 2 3 4\nunits: \"pixel\" \"\" \"micrometer\"").grid.spacing ==
        Vec3{2, 3, 4e-3});
  const VolumeInfo partly_known = info_with("spacings: 2 3 NaN\nunits: \"cm\" \"cm\" \"cm\"");
  CHECK(partly_known.grid.spacing == Vec3{20, 30, 1});
  CHECK_FALSE(partly_known.has_spacing);

  const auto header =
      folder.write("v.nhdr", start + "encoding: gzip\nbyte skip: -1\ndata file: v.gz\n");
  for (const char* content : {"ab", "some other header, then ab"}) {
    gzFile stream = gzopen((folder / "v.gz").c_str(), "wb");
    gzputs(stream, content);
    gzclose(stream);
    CHECK(read_volume(header).voxels.to_float() == std::vector<float>{'a', 'b'});
  }
}

TEST_CASE("a NIfTI's voxel offset of 0 means right after the header, unless extensions follow") {
  const ScratchFolder folder;
  Volume volume{{{3, 1, 1}}, Pixels(PixelType::float32, 3)};
  std::ranges::copy(std::array{1.0F, 2.0F, 3.0F}, volume.voxels.as<float>().begin());
  write_volume(folder / "v.nii", volume);
  std::string file = read_file(folder / "v.nii");
  file.replace(108, 4, 4, '\0');
  CHECK(read_volume(folder.write("v.nii", file)).voxels.to_float() == volume.voxels.to_float());
  file[348] = 1;
  check_mentions(error_of([&] { read_volume(folder.write("v.nii", file)); }), "voxel offset");
}

}  // namespace
}  // namespace conecl::test
