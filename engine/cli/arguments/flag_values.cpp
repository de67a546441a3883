#include "engine/cli/arguments/flag_values.hpp"

#include "engine/cli/arguments/command.hpp"
#include "engine/io/files/input_file.hpp"
#include "engine/io/files/text_file.hpp"
#include "engine/io/scan/key_values.hpp"
#include "host/base/fail.hpp"
#include "host/base/text.hpp"

namespace conecl::cli {
namespace {

void refuse_decimal_commas_in(const std::string& flag, const std::string& text) {
  from_flag([&] { io::about(flag, [&] { io::refuse_decimal_commas(text); }); });
}

std::array<std::string, 3> per_axis(const std::string& flag, const std::string& text) {
  auto words = split_words(text, " ,x");
  if (words.size() == 1) words.assign(3, std::string_view(words[0]));
  if (words.size() != 3)
    throw UsageError(flag + " takes one number, or three for x, y and z, not '" + text + "'");
  return {std::string(words[0]), std::string(words[1]), std::string(words[2])};
}

constexpr std::size_t most_sweep_values = 100;

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (std::size_t first = 0; first <= text.size();) {
    const std::size_t end = std::min(text.find(separator, first), text.size());
    parts.emplace_back(trimmed(text.substr(first, end - first)));
    first = end + 1;
  }
  return parts;
}

std::vector<std::string> count_through(std::string_view text) {
  std::vector<double> numbers;
  for (const std::string& part : split(text, ':')) {
    numbers.push_back(io::about("--sweep", [&] { return io::parse_number(part); }));
  }
  if (numbers.size() != 3) fail("a range in --sweep is FROM:TO:STEP, such as -3:3:0.5");
  const double steps = (numbers[1] - numbers[0]) / numbers[2];
  if (!(steps >= 0 && steps < most_sweep_values)) {
    fail("in --sweep, steps of {} do not lead from {} to {} within {} values", numbers[2],
         numbers[0], numbers[1], most_sweep_values);
  }
  std::vector<std::string> values;
  for (int i = 0; i <= steps + 1e-9; ++i) {
    const double value = numbers[0] + i * numbers[2];
    values.push_back(
        fmt::format("{:.10g}", std::abs(value) < 1e-9 * std::abs(numbers[2]) ? 0 : value));
  }
  return values;
}

}  // namespace

long long count_of(const std::string& flag, const std::string& text, long long least,
                   long long most) {
  return from_flag(
      [&] { return io::about(flag, [&] { return io::parse_integer(text, least, most); }); });
}

double number_of(const std::string& flag, const std::string& text) {
  return from_flag([&] { return io::about(flag, [&] { return io::parse_number(text); }); });
}

std::array<double, 2> range_of(const std::string& text) {
  refuse_decimal_commas_in("--range", text);
  std::vector<double> ends;
  for (const std::string_view word : split_words(text, " \t,"))
    ends.push_back(number_of("--range", std::string(word)));
  if (ends.size() != 2 || ends[0] >= ends[1])
    throw UsageError("--range takes the values of black and white, as in 0 0.03, not '" + text +
                     "'");
  return {ends[0], ends[1]};
}

std::uint64_t memory_of(const std::string& text) {
  if (text.empty() || lower_case(text) == "auto") return 0;
  return from_flag([&] { return io::about("--memory", [&] { return parse_bytes(text); }); });
}

float fill_of(const std::optional<std::string>& text) {
  const auto value = static_cast<float>(number_of("--fill", text.value_or("0")));
  if (!std::isfinite(value)) throw UsageError("--fill is too large for a voxel");
  return value;
}

Grid grid_of(const std::string& size_flag, const std::string& size,
             const std::optional<std::string>& voxel) {
  const auto sides = per_axis(size_flag, size);
  refuse_decimal_commas_in("--voxel", voxel.value_or(""));
  const auto spacings = per_axis("--voxel", voxel.value_or("1"));
  Grid grid;
  for (int axis = 0; axis < 3; ++axis) {
    grid.size[axis] = static_cast<int>(count_of(size_flag, sides[axis], 1, max_side));
    grid.spacing[axis] = number_of("--voxel", spacings[axis]);
  }
  from_flag([&] { validate(grid); });
  return grid;
}

jobs::Sweep parse_sweep(std::string_view text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos) {
    fail("--sweep takes KEY=FROM:TO:STEP or KEY=A,B,C, such as centre_offset_px=-3:3:0.5");
  }
  std::vector<std::string_view> names;
  for (const ScanKey& key : scan_keys()) names.push_back(key.name);
  const ScanKey& key =
      scan_keys()[choose("key in --sweep", trimmed(text.substr(0, equals)), names)];
  if (key.table == "volume" || key.name.starts_with("output_")) {
    fail("{} cannot be swept: every slice of a sheet has the same voxels and greys", key.name);
  }
  const std::string_view list = text.substr(equals + 1);
  jobs::Sweep sweep{std::string(key.name), list.find(':') != std::string_view::npos
                                               ? count_through(list)
                                               : split(list, ',')};
  if (sweep.values.size() > most_sweep_values)
    fail("--sweep takes {} values at most", most_sweep_values);
  for (const std::string& value : sweep.values) {
    ScanSettings trial;
    set_scan_key(trial, sweep.key, value);
  }
  return sweep;
}

}  // namespace conecl::cli
