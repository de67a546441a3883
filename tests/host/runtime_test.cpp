#include <algorithm>
#include <atomic>
#include <cstring>
#include <numeric>

#include "host/base/text.hpp"
#include "host/memory/staging.hpp"
#include "host/threads/parallel.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/device.hpp"
#include "tests/support/files.hpp"

namespace conecl::test {
namespace {

ocl::Launcher fill_kernel(int value, const std::filesystem::path& cache) {
  ocl::Runtime& runtime = device().runtime();
  const std::string source = "__kernel void fill(__global int* out) { *out = VALUE; }";
  const cl::Program program =
      ocl::build_program(runtime.context(), runtime.info(), source,
                         "-DVALUE=" + std::to_string(value), ocl::BinaryCache(cache));
  return {cl::Kernel(program, "fill"), "fill", runtime.compute_queue(), 1};
}

int filled_by(ocl::Launcher kernel) {
  const cl::Buffer out = device().runtime().zeroed_buffer(sizeof(int));
  kernel({}, out);
  return device().runtime().download<int>(out, 1)[0];
}

TEST_CASE("the cache gives back only what was stored whole under the same key") {
  const ScratchFolder folder;
  const ocl::BinaryCache cache(folder.path());
  const ocl::BinaryCache::Binary binary{1, 0, 255, 7};
  cache.store("key", binary);
  CHECK(cache.load("key") == binary);
  CHECK(!cache.load("other key"));
  const std::filesystem::path file = *std::filesystem::directory_iterator(folder.path());
  const std::string whole = read_file(file);
  for (std::size_t i = 0; i < whole.size(); ++i) {
    folder.write(file.filename().string(), whole.substr(0, i));
    CHECK(!cache.load("key"));
    std::string flipped = whole;
    flipped[i] ^= 1;
    folder.write(file.filename().string(), flipped);
    CHECK(!cache.load("key"));
  }
}

TEST_CASE(
    "programs are cached by their options, and a damaged or unwritable cache costs only time") {
  const ScratchFolder folder;
  CHECK(filled_by(fill_kernel(5, folder.path())) == 5);
  const std::filesystem::path file = *std::filesystem::directory_iterator(folder.path());
  const auto written = last_write_time(file);
  CHECK(filled_by(fill_kernel(5, folder.path())) == 5);
  CHECK(last_write_time(file) == written);
  CHECK(filled_by(fill_kernel(6, folder.path())) == 6);
  folder.write(file.filename().string(), "rubbish");
  CHECK(filled_by(fill_kernel(5, folder.path())) == 5);
  CHECK(file_size(file) > 100);
  CHECK(filled_by(fill_kernel(5, file / "below a file")) == 5);
}

TEST_CASE("errors carry the compiler's log, or the kernel's name") {
  ocl::Runtime& runtime = device().runtime();
  check_mentions(error_of([&] {
                   ocl::build_program(runtime.context(), runtime.info(),
                                      "__kernel void f() { no_such_name = 1; }", "",
                                      ocl::BinaryCache({}));
                 }),
                 "did not compile", "no_such_name");
  check_mentions(error_of([] { fill_kernel(5, {})({}); }), "fill", "takes 1 arguments");
  check_mentions(error_of([&] { runtime.buffer(runtime.info().max_buffer + 1); }), "its limit is");
}

TEST_CASE("pieces travel up and down in order, with and without a bus" *
          doctest::test_suite("small")) {
  std::vector<int> values(1001);
  std::iota(values.begin(), values.end(), 1);
  const auto bytes = std::as_bytes(std::span(values));
  for (const bool discrete : {false, true}) {
    const Device on = device_as_if([&](DeviceInfo& info) { info.discrete = discrete; });
    ocl::Runtime& runtime = on.runtime();
    const cl::Buffer whole = runtime.buffer(bytes.size());
    cl::Event copied;
    ocl::Uploader uploader(runtime, 400, 2);
    for (std::size_t first = 0; first < bytes.size(); first += 400) {
      const std::size_t length = std::min<std::size_t>(400, bytes.size() - first);
      uploader.send(
          length,
          [&](std::span<std::byte> piece) {
            std::memcpy(piece.data(), &bytes[first], piece.size());
          },
          [&](const cl::Buffer& piece, const cl::Event& arrived) {
            const std::vector after{arrived};
            ocl::check(runtime.compute_queue().enqueueCopyBuffer(piece, whole, 0, first, length,
                                                                 &after, &copied),
                       "copying");
            ocl::check(runtime.compute_queue().flush(), "copying");
            return copied;
          });
    }
    std::vector<std::byte> back;
    ocl::download_in_pieces(runtime, whole, copied, bytes.size(), 300,
                            [&](std::size_t offset, auto piece) {
                              CHECK(offset == back.size());
                              back.insert(back.end(), piece.begin(), piece.end());
                            });
    CHECK(back == std::vector(bytes.begin(), bytes.end()));
  }
}

TEST_CASE("parallel_for nests, and reports the first failure") {
  std::atomic<std::size_t> sum = 0;
  parallel_for(30,
               [&](std::size_t i) { parallel_for(30, [&](std::size_t j) { sum += 30 * i + j; }); });
  CHECK(sum == 900 * 899 / 2);
  const auto fail_from_7 = [](std::size_t i) {
    if (i >= 7) throw Error(std::to_string(i));
  };
  for (int trial = 0; trial < 50; ++trial)
    CHECK(error_of([&] { parallel_for(100, fail_from_7); }) == "7");
}

TEST_CASE("long copies, at odd lengths and addresses") {
  std::vector<std::uint8_t> from(5000003);
  for (std::size_t i = 0; i < from.size(); ++i) from[i] = i % 251;
  for (const std::size_t shift : {0, 1, 37}) {
    std::vector<std::uint8_t> to(shift + from.size() + 1, 255);
    std::vector<std::uint8_t> expected = to;
    std::copy(from.begin(), from.end(), expected.begin() + shift);
    parallel_copy(std::as_bytes(std::span(from)),
                  std::as_writable_bytes(std::span(to)).data() + shift);
    CHECK(to == expected);
  }
}

TEST_CASE("amounts of memory") {
  CHECK(parse_bytes("512M") == 512 << 20);
  CHECK(parse_bytes(" 1.5 GiB") == 1536U << 20);
  CHECK(parse_bytes("4kb") == 4096);
  CHECK(parse_bytes("1000") == 1000);
  for (const char* bad : {"", "M", "-1G", "12 parsecs", "nan", "1e30"}) {
    check_mentions(error_of([&] { parse_bytes(bad); }), "512M");
  }
  CHECK(format_bytes(1536U << 20) == "1.5 GiB");
}

}  // namespace
}  // namespace conecl::test
