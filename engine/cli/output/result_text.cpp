#include "engine/cli/output/result_text.hpp"

#include <fmt/args.h>
#include <fmt/ranges.h>

namespace conecl::cli {
namespace {

using Arguments = fmt::dynamic_format_arg_store<fmt::format_context>;

void add_field(Arguments& arguments, const std::string& name, const Json& value) {
  const auto add = [&](const auto& item) { arguments.push_back(fmt::arg(name.c_str(), item)); };
  if (value.is_string()) add(value.get<std::string>());
  if (value.is_number_integer()) add(value.get<std::int64_t>());
  if (value.is_number_float()) add(value.get<double>());
  for (std::size_t i = 0; value.is_array() && value.size() <= 3 && i < value.size(); ++i)
    add_field(arguments, fmt::format("{}_{}", name, i), value[i]);
}

}  // namespace

void print_json(const Json& listing) {
  fmt::print("{}\n", listing.dump(2, ' ', false, Json::error_handler_t::replace));
}

std::string fill(std::string_view pattern, const Json& listing) {
  Arguments arguments;
  for (const auto& field : listing.items()) {
    add_field(arguments, field.key(), field.value());
    if (field.value().is_number_float())
      add_field(arguments, field.key() + "_ms", 1e3 * field.value().get<double>());
  }
  return fmt::vformat(pattern, arguments);
}

std::string describe_mesh(const Json& mesh) {
  return fill("{vertices} vertices, {triangles} triangles, ", mesh) +
         fill(mesh.at("closed") == true ? "closed; area {area:g} mm^2, volume {volume:g} mm^3\n"
                                        : "not closed; area {area:g} mm^2\n",
              mesh);
}

std::string describe_measurements(const Json& measurements) {
  std::string text;
  for (const Json& measurement : measurements) {
    const auto add_channels = [&](const char* key, const char* name, const auto& describe) {
      const Json channels = measurement.value(key, Json::array());
      for (std::size_t c = 0; c < channels.size(); ++c) {
        text += fmt::format("step {}, {}{}: {}\n", measurement.at("step").get<int>() + 1, name,
                            channels.size() > 1 ? fmt::format(" of channel {}", c) : "",
                            describe(channels[c]));
      }
    };
    add_channels("statistics", "statistics", [](const Json& statistics) {
      return fill(
          "minimum {minimum:.7g}, maximum {maximum:.7g}, mean {mean:.7g}, "
          "deviation {deviation:.7g}, {count} values, {not_finite} not finite",
          statistics);
    });
    add_channels("histograms", "histogram", [](const Json& histogram) {
      const std::vector<std::uint64_t> counts = histogram.at("counts");
      return fmt::format("{} bins {}\n{}", counts.size(),
                         fill("from {low:g} to {high:g}, {outside} values outside", histogram),
                         fmt::join(counts, " "));
    });
  }
  return text;
}

std::string describe_volume_written(const Json& volume) {
  return fill(
      "wrote {output} in {seconds:.2f} s: {size_0} x {size_1} x {size_2} voxels of {type}\n",
      volume);
}

std::string describe_stream(const Json& stream) {
  return fill(
      "{frames} frames, {frames_per_second:.1f} a second; latency {median_latency_ms:.3g} ms, "
      "99th percentile {p99_latency_ms:.3g} ms\n"
      "ms a frame: read {read_seconds_ms:.3g}, upload {upload_seconds_ms:.3g}, compute "
      "{compute_seconds_ms:.3g}, download {download_seconds_ms:.3g}, write "
      "{write_seconds_ms:.3g}\n",
      stream);
}

}  // namespace conecl::cli
