#include <conecl/compare.hpp>
#include <conecl/lines.hpp>
#include <conecl/projector.hpp>
#include <conecl/surface.hpp>

#include "host/opencl/known_answer.hpp"
#include "reconstruction/ct/projectors/kernel_shape.hpp"
#include "reconstruction/filters/step_answer.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/device.hpp"
#include "tests/support/scans.hpp"

namespace conecl::test {
namespace {

constexpr const char* blocks_file = "ct/projectors/backproject_blocks.cl";
constexpr const char* coalesced_file = "ct/projectors/backproject_coalesced.cl";
constexpr const char* ramp_file = "ct/fdk/ramp_filter.cl";

// The file's kernels do nothing, which also compiles quickly.
ocl::Tampering silenced(const std::string& file) {
  std::string source = ocl::kernel_source(file);
  for (const std::string_view start : {"\n__kernel ", "\nkernel "}) {
    for (auto at = source.find(start); at != std::string::npos; at = source.find(start, at + 1))
      source.insert(source.find('{', at) + 1, "return;");
  }
  return {.sources = {{file, source}}};
}

// Without images, its first choices are `local` and then `coalesced`.
Device faulty_gpu(const ocl::Tampering& tampering) {
  DeviceInfo info = cpu_and_weak_gpu()[1].info();
  info.float_images = false;
  info.nvidia_generation = 0;
  Device opened(info);
  opened.runtime().tamper(tampering);
  return opened;
}

void check_refusal(const std::string& message, std::string_view cause) {
  check_mentions(message, device().info().platform, device().info().driver, cause);
}

TestScan tiny_scan() {
  return noise_scan(make_geometry({100, 180, {2, 2}, even_angles(9)}, 29, 5));
}

Grid tiny_grid() { return Grid::centred({9, 7, 3}, {1, 1, 1}); }

struct TinyJob {
  TestScan scan = tiny_scan();
  Grid grid = tiny_grid();

  Reconstruction on(const Device& device, Kernel kernel = Kernel::automatic) const {
    return reconstruct(device, scan.source(), scan.geometry, grid, options(kernel));
  }

  // The error, after checking that no voxel was given out.
  std::string refusal_on(std::span<const Device> devices, Kernel kernel = Kernel::automatic) const {
    std::vector<float> voxels(grid.voxels(), 7);
    MemorySink sink(voxels);
    std::string message =
        error_of([&] { fdk(devices, scan.source(), scan.geometry, grid, sink, options(kernel)); });
    CHECK(std::ranges::count(voxels, 7) == std::ssize(voxels));
    return message;
  }

  static FdkOptions options(Kernel kernel) {
    FdkOptions options{.normalisation = {ProjectionKind::line_integral},
                       .weighting = {.extend_edges = Choice::off}};
    options.kernel = kernel;
    return options;
  }
};

TEST_CASE("a backprojector that is wrong, does not compile or has small groups gives way") {
  const TinyJob job;
  const Reconstruction sound = job.on(faulty_gpu({}), Kernel::coalesced);
  CHECK(sound.warnings.find("driver") == std::string::npos);
  ocl::Tampering cramped = silenced(blocks_file);
  cramped.group_limits[blocks_file] = 16;
  const std::pair<ocl::Tampering, std::string_view> faults[]{
      {silenced(blocks_file), "the local kernel gives a wrong result"},
      {{.sources = {{blocks_file, "#error"}}}, "did not compile"},
      {cramped, "the driver allows it 16"}};
  for (const auto& [tampering, cause] : faults) {
    const Reconstruction found = job.on(faulty_gpu(tampering));
    CHECK(found.report.kernel == Kernel::coalesced);
    CHECK(found.voxels == sound.voxels);
    check_refusal(found.warnings, cause);
  }
  const std::string named =
      job.refusal_on(std::array{faulty_gpu(silenced(coalesced_file))}, Kernel::coalesced);
  check_refusal(named, "cannot run the coalesced kernel");
}

TEST_CASE("a reconstruction stops if one of its devices has no sound kernel for a step") {
  const TinyJob job;
  const std::array devices{faulty_gpu({}), faulty_gpu(silenced(ramp_file))};
  check_refusal(job.refusal_on(devices, Kernel::coalesced), "the ramp filter gives a wrong");
  const std::array blind{faulty_gpu(silenced("ct/preprocess/normalise.cl"))};
  check_refusal(job.refusal_on(blind, Kernel::coalesced), "line integrals gives a wrong");
  TinyJob rolled;
  rolled.scan = noise_scan(make_geometry({100, 180, {2, 2}, even_angles(9, 360), 0, 0, 9}, 29, 5));
  check_refusal(rolled.refusal_on(std::array{faulty_gpu(silenced("ct/fdk/resample.cl"))}),
                "resampling of views gives a wrong");
}

TEST_CASE("a faulty projector gives way to the portable one, and faulty resampling stops it") {
  const TinyJob job;
  std::string warnings;
  const Observer observer{.on_warning = [&](const std::string& text) { warnings += text; }};
  ocl::Tampering both = silenced("ct/projectors/pair/gpu_forward.cl");
  both.sources["ct/projectors/pair/gpu_adjoint.cl"] = "#error";
  const Projector pair(faulty_gpu(both), job.scan.geometry, job.grid, {}, observer);
  check_refusal(warnings, "the gpu kernel of the forward projector gives a wrong");
  check_mentions(warnings, "'portable'", "adjoint projector cannot run");
  std::vector<float> views(job.scan.pixels.size(), NAN);
  pair.forward(std::vector<float>(job.grid.voxels(), 1), views);
  CHECK(views[2 * 29 + 14] == doctest::Approx(7).epsilon(1e-3));

  both.sources["ct/projectors/pair/areas.cl"] = "#error";
  check_refusal(error_of([&] { Projector(faulty_gpu(both), curved(job.scan.geometry), job.grid); }),
                "the projector's resampling cannot run");
}

TEST_CASE("groups narrow to a kernel's own limit") {
  const TinyJob job;
  const Device cramped = faulty_gpu({.group_limits = {{ramp_file, 5},
                                                      {"ct/preprocess/normalise.cl", 100},

                                                      {"filters/convert.cl", 40}}});
  const Reconstruction found = job.on(cramped, Kernel::coalesced);
  CHECK(found.warnings.find("driver") == std::string::npos);
  CHECK(relative_rms(found.voxels, job.on(faulty_gpu({}), Kernel::coalesced).voxels) < 1e-6);
  const std::vector<float> values{1, 2, 3};
  const VolumeView row{{{3, 1, 1}}, PixelType::float32, std::as_bytes(std::span(values))};
  CHECK(filter(cramped, row, FilterChain("convert:type=uint8,scale=2")).volume.voxels.to_float() ==
        std::vector<float>{2, 4, 6});
}

TEST_CASE("known answers run the job's own programs, and no others") {
  const TinyJob job;
  const Device gpu = faulty_gpu({});
  job.on(gpu, Kernel::coalesced);
  // Line integrals, their profiles, the filter and the backprojector.
  CHECK(gpu.runtime().program_count() == 4);

  const Device cpu(cpu_and_weak_gpu()[0].info());
  const FilterChain chain("convert:type=float32");
  for (const ImageFormat& format : {ImageFormat{900, 700}, {2, 900}, {3, 2}}) {
    const filters::StepSetup setup = with_known_answer(*chain.steps()[0], {cpu.runtime(), format});
    const std::size_t checked = cpu.runtime().program_count();
    chain.steps()[0]->prepare(setup);
    CHECK(cpu.runtime().program_count() == checked);
  }
  CHECK(cpu.runtime().program_count() == 2);
}

TEST_CASE("meshes, filters, lines and comparisons stop at a wrong kernel") {
  const Grid grid{{5, 4, 3}};
  const std::vector<float> noise = ocl::jumbled_values(grid.voxels());
  const VolumeView volume{grid, PixelType::float32, std::as_bytes(std::span(noise))};
  const auto refuses = [](const std::string& file, std::string_view what, const auto& job) {
    const Device faulty = faulty_gpu(silenced(file));
    check_refusal(error_of([&] { job(faulty); }), what);
  };
  refuses("surface/histogram.cl", "search for a level", [&](const Device& on) {
    extract_surface({&on, 1}, volume);
  });
  refuses("surface/march.cl", "Marching Cubes gives a wrong", [&](const Device& on) {
    extract_surface({&on, 1}, volume, {.level = {Level::Kind::absolute, 0.5}});
  });
  refuses("filters/convert.cl", "the step convert gives a wrong", [&](const Device& on) {
    filter(on, volume, FilterChain("convert:type=uint8,scale=99"));
  });
  refuses("lines/walk.cl", "along segments gives a wrong", [&](const Device& on) {
    voxelise(on, std::array{Segment{{0, 0, 0}, {4, 3, 2}}}, grid);
  });
  refuses("features/colours.cl", "histograms gives a wrong", [&](const Device& on) {
    const ImageView picture{volume.voxels.data(), {5, 4}};
    return Comparer(on, picture, {.keypoints = false});
  });
}

TEST_CASE("images that cannot be interpolated in floats are not used") {
  const ct::VoxelGeometry geometry{{8, 8, 8}, 16, 16, {{{{1, 0, 0}, 8}, {{0, 0, 1}, 8}, {{}, 1}}}};
  DeviceInfo gpu{.type = DeviceType::gpu,
                 .max_group_size = 256,
                 .images = true,
                 .max_image_side = 2048,
                 .max_image_layers = 256};
  const auto refusal = [&] {
    return error_of([&] { ct::choose_kernel(gpu, Kernel::texture, geometry, {}); });
  };
  CHECK(refusal() == "no error");
  gpu.embedded_profile = true;
  check_mentions(refusal(), "embedded profile");
  gpu.float_images = false;
  check_mentions(refusal(), "no images of single floats");
}

}  // namespace
}  // namespace conecl::test
