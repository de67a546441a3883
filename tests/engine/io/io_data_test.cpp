#include "tests/engine/io/samples.hpp"

namespace conecl::test {
namespace {

using doctest::Approx;

TEST_CASE("the measured scans open from their folders") {
  const Scan cylinder = open_scan(read_scan_settings(data_path("cylinder")));
  CHECK(cylinder.projections->shape() == StackShape{360, 175, 175, PixelType::uint16});
  CHECK(cylinder.input_files[10].filename() == "Projection10.png");
  CHECK(std::ranges::max(read_rows(*cylinder.projections, 359, {87, 1})) == 57748);

  const Scan balls = open_scan(read_scan_settings(data_path("balls")));
  CHECK(balls.projections->shape().type == PixelType::float32);
  CHECK(balls.circle.value_or(Circle{}).angles.at(0) == 10);
}

TEST_CASE("real volumes are read with their spacing") {
  const Volume head = read_volume(data_path("volumes/head.mha"));
  CHECK(head.grid.size == std::array{64, 64, 93});
  CHECK(head.grid.spacing.z == 1.5);
  CHECK(std::ranges::max(head.voxels.to_float()) == 3926);
  CHECK(read_volume(data_path("volumes/HeadMRVolume.mhd")).grid == Grid{{48, 62, 42}, {4, 4, 4}});
}

TEST_CASE("real scanner files are described without their images") {
  struct Specimen {
    std::string file;
    int views;
    int columns;
    double source_to_axis;
    double pitch;
    double arc;
  };
  for (const Specimen& specimen :
       {Specimen{"nikon/axitom_radiogram.xtekct", 3142, 1500, 76.7512, 0.2, -360},
        {"nikon/balls7", 512, 1000, 69.96471, 0.4, -360},
        {"nikon/cube", 256, 2000, 90.73981, 0.2, -360},
        {"bruker/1172_Control01.log", 3978, 4000, 40.03, 0.0088, 198.9},
        {"bruker/1172_Control01_rec.log", 3978, 4000, 40.03, 0.0088, 198.9},
        {"bruker/2214_104016.log", 1104, 1536, 27.251, 0.1496, -220.8},
        {"rtk", 691, 0, 1000, 0, -360}}) {
    INFO(specimen.file);
    const ScanDescription scan =
        describe_scan(read_scan_settings(data_path("scanners/" + specimen.file)));
    CHECK_FALSE(scan.images_found);
    CHECK(scan.views == specimen.views);
    CHECK(scan.columns.value_or(0) == specimen.columns);
    CHECK(scan.source_to_axis.value_or(0) == Approx(specimen.source_to_axis));
    CHECK(scan.pixel.value_or(std::array{0.0, 0.0})[0] == Approx(specimen.pitch));
    CHECK(scan.arc.value_or(0) == Approx(specimen.arc).epsilon(0.003));
  }
}

TEST_CASE("the geometry keys of real scanner files that are not applied are named") {
  const auto warnings_of = [](const std::string& file) {
    Heard heard;
    describe_scan(read_scan_settings(data_path("scanners/" + file), heard.observer),
                  heard.observer);
    return heard.warnings;
  };
  check_mentions(warnings_of("bruker/1172_Control01.log"), "CameraXYRatio = 0.9927",
                 "Image Rotation = 0.23", "Postalignment = 29.5");
  check_mentions(warnings_of("bruker/2214_104016.log"), "X/Y Ratio", "post alignment [0] = 13");
  check_mentions(warnings_of("waygate/FEG230530_413.pca"), "CalibValue = 22.067");
  for (const char* file : {"nikon/axitom_settings.xtekct", "nikon/cube", "nikon/balls7", "rtk"})
    CHECK(warnings_of(file) == "");
}

}  // namespace
}  // namespace conecl::test
