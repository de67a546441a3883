#include "reconstruction/filters/parameters.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "host/base/fail.hpp"
#include "host/base/text.hpp"

namespace conecl::filters {
namespace {

std::pair<std::string_view, std::string_view> key_and_value(std::string_view text) {
  const std::size_t sign = text.find('=');
  if (sign == std::string_view::npos) return {text, {}};
  return {text.substr(0, sign), text.substr(sign + 1)};
}

double number_within(std::string_view key, const std::string& word, double lowest, double highest) {
  const std::optional<double> value = try_number(word);
  if (value && *value >= lowest && *value <= highest) return *value;
  if (lowest <= -any_value) fail("{} must be a number, not '{}'", key, word);
  if (highest >= any_value) fail("{} must be a number from {:g} up, not '{}'", key, lowest, word);
  fail("{} must be a number from {:g} to {:g}, not '{}'", key, lowest, highest, word);
}

int whole(std::string_view key, double value) {
  if (value != std::floor(value)) fail("{} must be a whole number, not {}", key, value);
  return static_cast<int>(value);
}

}  // namespace

StepParameters::StepParameters(std::string_view text, const FilterKindInfo& kind,
                               const FilterChain::ReadFile& read_file)
    : read_file_(read_file) {
  std::vector<std::string_view> declared = split_words(kind.parameters);
  declared.emplace_back("repeat=1");
  std::vector<std::string_view> keys(declared.size());
  std::ranges::transform(declared, keys.begin(),
                         [](std::string_view entry) { return key_and_value(entry).first; });

  if (text.starts_with(',') || text.find(",,") != std::string_view::npos) {
    fail("a comma has no value before it");
  }
  std::vector<std::string>* list = nullptr;
  for (const std::string_view piece : split_words(text, ",")) {
    if (piece.find('=') == std::string_view::npos) {
      if (list == nullptr) {
        fail("'{}' has no name; write key=value, with the keys {}", piece, fmt::join(keys, ", "));
      }
      list->emplace_back(piece);
      continue;
    }
    const auto [typed, value] = key_and_value(piece);
    const std::string key(keys[choose_listing("parameter", typed, keys)]);
    if (has(key)) fail("{} is given twice", key);
    if (value.empty()) fail("{} has no value", key);
    list = &(values_[key] = {std::string(value)});
  }
  for (const std::string_view entry : declared) {
    const auto [key, value] = key_and_value(entry);
    if (!value.empty() && !has(key)) values_[std::string(key)] = {std::string(value)};
  }
}

const std::vector<std::string>& StepParameters::words(std::string_view key) const {
  const auto found = values_.find(key);
  if (found == values_.end()) fail("it needs {}=...", key);
  return found->second;
}

double StepParameters::number(std::string_view key, double lowest, double highest) const {
  return number_within(key, text(key), lowest, highest);
}

int StepParameters::integer(std::string_view key, int lowest, int highest) const {
  return whole(key, number(key, lowest, highest));
}

std::vector<double> StepParameters::numbers(std::string_view key, double lowest,
                                            double highest) const {
  std::vector<double> values;
  for (const std::string& word : words(key)) {
    values.push_back(number_within(key, word, lowest, highest));
  }
  return values;
}

std::array<double, 3> StepParameters::per_axis(std::string_view key, double lowest, double highest,
                                               double flat) const {
  const std::vector<double> values = numbers(key, lowest, highest);
  if (values.size() > 3) fail("{} takes one number, or x,y or x,y,z, not {}", key, text(key));
  if (values.size() == 1) return {values[0], values[0], values[0]};
  return {values[0], values[1], values.size() == 3 ? values[2] : flat};
}

std::array<int, 3> StepParameters::sides(std::string_view key, int widest) const {
  const auto [x, y, z] = per_axis(key, 1, widest, 1);
  return {whole(key, x), whole(key, y), whole(key, z)};
}

Reach StepParameters::reach(std::string_view key, int widest) const {
  const auto [x, y, z] = sides(key, widest);
  if (x * y * z % 2 == 0) fail("{} must be odd, from 1 to {}, not {}", key, widest, text(key));
  return {{x / 2, y / 2, z / 2}, names_z(key) && z > 1};
}

double StepParameters::noise() const {
  if (!has("noise"))
    fail("it needs noise=..., the standard deviation of the values in a flat region");
  return number("noise", 1e-15, 1e15);
}

std::size_t StepParameters::choice(std::string_view key,
                                   std::span<const std::string_view> choices) const {
  return choose_listing(key, text(key), choices);
}

std::string StepParameters::text(std::string_view key) const {
  return fmt::format("{}", fmt::join(words(key), ","));
}

std::string StepParameters::file(std::string_view key) const {
  const std::string name = text(key);
  if (!read_file_) fail("this chain cannot read {}; make it with load_filter_chain", name);
  return read_file_(name);
}

}  // namespace conecl::filters
