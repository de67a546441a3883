#include "engine/io/files/fields.hpp"

#include "engine/io/files/input_file.hpp"
#include "engine/io/files/text_file.hpp"
#include "host/base/fail.hpp"

namespace conecl::io {

std::string folded_key(std::string_view key) {
  std::string folded = lower_case(key);
  for (std::size_t at = 0; (at = folded.find("\xC2\xB5", at)) != std::string::npos;) {
    folded[at] = 'u';  // The micro sign; its second byte goes below.
  }
  std::erase_if(folded, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); });
  return folded;
}

void Fields::add_line(std::string_view line, std::string_view separator) {
  line = trimmed(line);
  const std::size_t at = line.find(separator);
  if (at == std::string_view::npos || line.starts_with('#') || line.starts_with(';')) return;
  std::string_view value = trimmed(line.substr(at + separator.size()));
  if (value.size() >= 2 && value.front() == '"' && value.find('"', 1) == value.size() - 1) {
    value = value.substr(1, value.size() - 2);
  }
  values_[folded_key(line.substr(0, at))].emplace_back(value);
  lines_.emplace_back(trimmed(line.substr(0, at)), value);
}

std::string_view Fields::spelling(std::initializer_list<std::string_view> keys) const {
  for (const std::string_view key : keys) {
    if (has(key)) return key;
  }
  return *keys.begin();
}

bool Fields::has(std::string_view key) const { return values_.contains(folded_key(key)); }

const std::string& Fields::text(std::string_view key) const {
  const auto found = values_.find(folded_key(key));
  if (found == values_.end()) fail("the key '{}' is missing", key);
  const std::string& first = found->second.front();
  for (const std::string& value : found->second) {
    if (value != first) {
      fail("'{}' is given twice, as '{}' and '{}'; remove one", key, excerpt(first),
           excerpt(value));
    }
  }
  return first;
}

double Fields::number(std::string_view key) const {
  const std::string& value = text(key);
  return about(std::string(key), [&] { return parse_number(value); });
}

double Fields::positive(std::string_view key) const {
  const double value = number(key);
  if (value <= 0) fail("{} is {}, but must be above 0", key, value);
  return value;
}

long long Fields::integer(std::string_view key, long long lowest, long long highest) const {
  const std::string& value = text(key);
  return about(std::string(key), [&] { return parse_integer(value, lowest, highest); });
}

std::vector<double> Fields::numbers(std::string_view key, std::size_t count,
                                    std::string_view separators) const {
  const std::string& value = text(key);
  return about(std::string(key),
               [&] { return parse_numbers(split_words(value, separators), count); });
}

std::string Fields::word_or(std::string_view key, std::string_view absent) const {
  return has(key) ? lower_case(text(key)) : std::string(absent);
}

double Fields::number_or(std::string_view key, double absent) const {
  return has(key) ? number(key) : absent;
}

}  // namespace conecl::io
