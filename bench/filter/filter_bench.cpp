#include <fmt/ranges.h>

#include <random>

#include "bench/benches.hpp"
#include "engine/diagnostics/timing.hpp"
#include "host/threads/parallel.hpp"
#include "reconstruction/filters/chain_runner.hpp"

namespace conecl::bench {
namespace {

// Uniform, which is the hardest for a median that searches.
Pixels filter_noise(const ImageFormat& format, int slices) {
  const std::size_t slice = format.row_values() * format.rows;
  Pixels noise(format.type, slice * slices);
  visit_pixel_type(format.type, [&]<typename T>(T) {
    parallel_for(slices, [&, values = noise.as<T>()](std::size_t z) {
      std::mt19937 random(z);
      for (T& value : values.subspan(z * slice, slice)) {
        value =
            std::is_integral_v<T> ? static_cast<T>(random()) : static_cast<T>(random() * 0x1p-32);
      }
    });
  });
  return noise;
}

// Weights that are not separable, so that the general kernel runs.
std::string whole_mask(int size, bool is_3d) {
  std::vector<int> weights(std::size_t{1} * size * size * (is_3d ? size : 1));
  for (std::size_t i = 0; i < weights.size(); ++i) weights[i] = 1 + i * i % 11;
  return fmt::format("mask:size={},divisor={},values={}", size, 6 * weights.size(),
                     fmt::join(weights, ","));
}

constexpr int most_runs = 101;

double time_on_device(ocl::Runtime& runtime, const FilterWorkload& workload,
                      const FilterChain& chain, const Pixels& noise, double seconds) {
  const filters::ChainShape shape =
      filters::shape_chain(chain, workload.format, workload.slices > 1);
  filters::ChainRunner runner(runtime, chain, shape, workload.slices);
  const slabs::DeviceSlices source{runtime.buffer(noise.bytes().size()), {0, workload.slices}};
  const slabs::DeviceSlices target{runtime.buffer(shape.output.bytes() * workload.slices),
                                   source.slices};
  ocl::check(runtime.compute_queue().enqueueWriteBuffer(source.voxels, CL_TRUE, 0,
                                                        noise.bytes().size(), noise.bytes().data()),
             "copying to the device");
  // Pictures go back to back, or a GPU's time would be that of starting and waiting.
  const int together = workload.slices == 1 ? 10 : 1;
  const auto work = [&] {
    for (int i = 0; i < together; ++i) runner.run(source, target);
    runtime.finish();
  };
  return diagnostics::median_seconds(most_runs, work, seconds) / together;
}

}  // namespace

std::vector<FilterWorkload> filter_workloads(int columns, int rows, int slices) {
  const bool is_3d = slices > 1;
  const ImageFormat grey{columns, rows, 1, is_3d ? PixelType::float32 : PixelType::uint8};
  const ImageFormat colour{columns, rows, 3};
  std::vector<FilterWorkload> all{{"", grey, slices}};
  const auto add = [&](std::string_view steps, const std::vector<int>& sizes = {0}) {
    for (const int size : sizes)
      all.push_back({fmt::format(fmt::runtime(steps), size), grey, slices});
  };
  add("range:low=0.25,high=0.75");
  add("box:size={}", {3, 9, 49});
  add("gaussian:size={}", {3, 5, 9, 17, 49});
  add("sharpen");
  add("sobel");
  for (const int size : {3, 5, is_3d ? 7 : 9})
    all.push_back({whole_mask(size, is_3d), grey, slices});
  add("median:size={}", is_3d ? std::vector{3, 5, 7} : std::vector{3, 5, 7, 9, 15, 31});
  add("kuwahara:size={}", {5, 9});
  add(is_3d ? "bilateral:size={},sigma_value=0.2" : "bilateral:size={},sigma_value=50", {5, 9});
  add(is_3d ? "tv:noise=0.2" : "tv:noise=50");
  add(is_3d ? "nlm:noise=0.2" : "nlm:noise=50");
  for (const char* steps : {"histogram", "statistics", "integral"}) add(steps);
  if (is_3d) return all;
  all[1] = {"range:low=30,40,50,high=200", colour};
  for (const char* steps : {"swap", "grey", "hsv", "rgb", "gaussian:size=9", "median:size=5",
                            "bilateral:size=5,sigma_value=50"}) {
    all.push_back({steps, colour});
  }
  return all;
}

Json time_filter(const Device& device, const FilterWorkload& workload, const FilterChain& chain,
                 double seconds) {
  const ImageFormat& format = workload.format;
  const Pixels noise = filter_noise(format, workload.slices);
  Json timing{{"seconds", time_on_device(device.runtime(), workload, chain, noise, seconds / 2)}};
  if (workload.slices > 1) {
    const VolumeView view{
        {{format.columns, format.rows, workload.slices}}, format.type, noise.bytes()};
    // With a range, a histogram reads the volume once, as its peers do.
    const FilterChain once = chain.text() == "histogram" && format.type == PixelType::float32
                                 ? FilterChain("histogram:low=0,high=1")
                                 : chain;
    timing["seconds_with_transfers"] = diagnostics::median_seconds(
        most_runs, [&] { filter(device, view, once); }, seconds / 2);
  } else {
    FrameFilter frames(device, chain, format);
    Image result = make_image(frames.output_format());
    const auto apply = [&] { frames.apply({noise.bytes().data(), format}, result.mutable_view()); };
    timing["seconds_with_transfers"] = diagnostics::median_seconds(most_runs, apply, seconds / 2);
  }
  return timing;
}

Json time_live_frames(const Device& device, const ImageFormat& format, const FilterChain& chain,
                      double seconds) {
  const Pixels noise = filter_noise(format, 1);
  FrameFilter frames(device, chain, format);
  Image result = make_image(frames.output_format());
  frames.apply({noise.bytes().data(), format}, result.mutable_view());
  std::optional<Stopwatch> watch;
  const auto read = [&](std::span<std::byte> frame) {
    if (!watch) watch.emplace();
    copy_image({noise.bytes().data(), format}, {frame.data(), format});
    return watch->seconds() < seconds;
  };
  return jobs::listing(frames.stream(read, [&](std::span<const std::byte> frame) {
    copy_image({frame.data(), result.format()}, result.mutable_view());
  }));
}

}  // namespace conecl::bench
