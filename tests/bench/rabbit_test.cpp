#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "bench/fdk/geometries.hpp"
#include "bench/module/rabbitct_interface.hpp"
#include "bench/rabbit/rabbit_file.hpp"
#include "engine/diagnostics/reference/fdk_reference.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/device.hpp"
#include "tests/support/program.hpp"
#include "tests/support/scans.hpp"

namespace conecl::test {
namespace {

using Json = nlohmann::json;

// A small scan in RabbitCT's terms, whose detector the cube overhangs.
struct Rabbit {
  TestScan scan;
  std::vector<ProjectionMatrix> matrices;
  std::vector<std::array<double, 12>> stored;

  explicit Rabbit(int views)
      : scan(noise_scan(diagnostics::geometry_of({"", 0, views, 39, 30, 10, 200}, true))) {
    for (const View& view : scan.geometry.views) {
      ProjectionMatrix& matrix = matrices.emplace_back(projection_matrix(scan.geometry, view));
      for (double& entry : matrix) entry /= 750;
      stored.push_back({matrix[0], matrix[4], matrix[8], matrix[1], matrix[5], matrix[9], matrix[2],
                        matrix[6], matrix[10], matrix[3], matrix[7], matrix[11]});
    }
  }

  std::vector<double> exact(int size, int version) const {
    return reference::backproject(scan.pixels, 39, 30, matrices, diagnostics::cube(size),
                                  version == 1);
  }

  template <typename T>
  static std::string bytes_of(const T* values, std::size_t count) {
    return {reinterpret_cast<const char*>(values), count * sizeof(T)};
  }

  std::string file(int version) const {
    const std::array<std::uint32_t, 4> header{2, 39, 30, static_cast<std::uint32_t>(stored.size())};
    const std::array<float, 2> hu{900, 3};
    std::string bytes = bytes_of(header.data() + 2 - version, 2 + version) + bytes_of(hu.data(), 2);
    for (std::size_t view = 0; view < stored.size(); ++view) {
      bytes += bytes_of(stored[view].data(), 12) +
               bytes_of(&scan.pixels[view * 39 * 30], std::size_t{39} * 30);
    }
    return bytes;
  }

  std::string reference(int size, int version) const {
    std::vector<std::uint16_t> scores;
    for (const double f : exact(size, version))
      scores.push_back(f <= 0 ? 0 : std::min(900 * f + 3.5, 4095.0));
    return bytes_of(scores.data(), scores.size());
  }
};

Json json_of(const Outcome& outcome) {
  REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
  return Json::parse(outcome.out);
}

TEST_CASE("files of both versions score against their references, each by its own border rule") {
  const ScratchFolder folder;
  const Rabbit rabbit(5);
  folder.write("two.rctd", rabbit.file(2) + rabbit.reference(128, 2));
  folder.write("one.rct", rabbit.file(1));
  folder.write("one.vol", rabbit.reference(128, 1));
  const auto run = [&](const std::string& arguments) {
    return json_of(run_conecl(folder, "bench rabbit --size 128 --repeats 1 --json " + arguments));
  };
  for (const char* arguments : {"two.rctd", "one.rct --reference one.vol"}) {
    const Json result = run(arguments);
    CHECK(result.at("reference") == "file");
    CHECK(result.at("rmse") < 1.5);
    CHECK(result.at("psnr") > 68);
    CHECK(result.at("relative_rms") < 1e-3);
    CHECK(result.at("gups").get<double>() * result.at("seconds").get<double>() ==
          doctest::Approx(5 * 0.002097152));
  }
  CHECK(run("two.rctd --reference one.vol").at("rmse") > 10);
  CHECK(run("two.rctd --views 2").at("reference") == "double-precision sample");
}

TEST_CASE("a file cut at any length is refused") {
  const ScratchFolder folder;
  const std::string whole = Rabbit(2).file(2);
  for (std::size_t length = 0; length < whole.size(); length += length < 130 ? 1 : 397) {
    const auto path = folder.write("cut.rctd", whole.substr(0, length));
    check_mentions(error_of([&] { bench::read_rabbit_file(path, 128); }), "cut.rctd", "cut off");
  }
  check_mentions(
      error_of([&] { bench::read_rabbit_file(folder.write("a.rctd", whole + "tail"), 128); }),
      "cut off");
  check_mentions(
      error_of([&] { bench::read_rabbit_file(folder.write("b.rct", std::string(99, 'x')), 128); }),
      "not a RabbitCT file");
  const auto path = folder.write("c.rctd", whole);
  check_mentions(error_of([&] { bench::read_rabbit_file(path, 128, folder.write("c.vol", "x")); }),
                 "a 16-bit cube of 128");
}

TEST_CASE("every rung of the ladder gives the right volume") {
  const ScratchFolder folder;
  folder.write("one.rct", Rabbit(4).file(1));
  const Json result =
      json_of(run_conecl(folder, "bench rabbit one.rct --size 37 --ladder --chart l.png --json"));
  std::string names;
  for (const Json& rung : result.at("ladder")) {
    names += rung.at("kernel").get<std::string>() + " ";
    CHECK(rung.at("relative_rms") < 2e-3);
    CHECK(rung.at("gups") > 0);
  }
  CHECK(names == "scalar openmp naive coalesced texture best ");
  CHECK(read_file(folder / "l.png").starts_with("\x89PNG"));
}

TEST_CASE("the stand-in and the whole job report their accuracy") {
  const ScratchFolder folder;
  const Json rabbit =
      json_of(run_conecl(folder, "bench rabbit --size 40 --views 3 --geometry upright --json"));
  CHECK(rabbit.at("geometry") == "upright");
  CHECK(rabbit.at("relative_rms") < 1e-3);
  const Json job = json_of(
      run_conecl(folder, "bench fdk --workload M1024 --size 48 --views 45 --repeats 1 --json"));
  // The streaks of so few views make 3.5 %. Values that are 2 % off would take it over the limit.
  CHECK(job.at("relative_rms") < 0.04);
  CHECK(job.at("runs").at("disk_to_disk").at("backproject") > 0);
  CHECK(is_empty(folder.path()));
}

TEST_CASE("every kind of geometry that is timed comes out right") {
  const auto kinds = bench::scan_kinds({"", 32, 90, 96, 96, 4.3, 360});
  CHECK(kinds.size() == 6);
  for (const bench::ScanKind& kind : kinds) {
    CAPTURE(kind.name);
    bench::WholeJob job(kind.geometry, 32, kind.phantom);
    job.in_memory(device(), {}, 1, false);
    CHECK(job.error(kind.gain) < 0.025);
  }
}

TEST_CASE("the module, driven as each runner drives it") {
  void* const module =
      dlopen((program_folder() / "../lib/libconecl_rabbitct.so").c_str(), RTLD_NOW);
  REQUIRE(module != nullptr);
  Rabbit rabbit(35);
  for (const int version : {1, 2}) {
    setenv("CONECL_RABBITCT_VERSION", std::to_string(version).c_str(), 1);
    std::vector<float> volume(std::size_t{32} * 32 * 32, std::nanf(""));
    std::vector<float> image(std::size_t{39} * 30);
    RabbitCtGlobalData shared{
        .size = 32, .columns = 39, .rows = 30, .voxel = 8, .first_voxel = -124};
    shared.views = version == 2 ? 35 : 0;
    const auto call = [&](const char* name) {
      auto* const function = reinterpret_cast<bool (*)(RabbitCtGlobalData*)>(dlsym(module, name));
      REQUIRE((function != nullptr && function(&shared)));
    };
    call("RCTPrepareAlgorithm");
    call("RCTLoadAlgorithm");
    shared.volume = volume.data();
    shared.image = image.data();
    for (std::size_t view = 0; view < 35; ++view) {
      std::copy_n(&rabbit.scan.at(view, 0, 0), image.size(), image.begin());
      shared.view_number = version == 2 ? view : 0;
      shared.matrix = rabbit.stored[view].data();
      call("RCTAlgorithmBackprojection");
    }
    call("RCTFinishAlgorithm");
    call("RCTUnloadAlgorithm");
    CHECK(relative_rms(volume, rabbit.exact(32, version)) < 1e-3);
  }
}

}  // namespace
}  // namespace conecl::test
