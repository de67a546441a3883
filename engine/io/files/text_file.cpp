#include "engine/io/files/text_file.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/io/files/input_file.hpp"
#include "host/base/fail.hpp"

namespace conecl::io {

std::string read_text_file(const fs::path& path, std::size_t max_bytes) {
  const InputFile file(path);
  if (file.size() > max_bytes) {
    fail("the file has {}, but such a text file may have {} at the most", format_bytes(file.size()),
         format_bytes(max_bytes));
  }
  std::string text = decode_text(file.read_up_to(0, max_bytes));
  if (std::cmp_greater(std::ranges::count(text, '\n'), max_text_items)) {
    fail("the file has more than {} lines", max_text_items);
  }
  return text;
}

double parse_number(std::string_view text) {
  std::string with_point(text);
  std::replace(with_point.begin(), with_point.end(), ',', '.');
  const std::optional<double> value = try_number(with_point);
  if (!value || !std::isfinite(*value)) fail("'{}' is not a number", excerpt(text));
  return *value;
}

long long parse_integer(std::string_view text, long long lowest, long long highest) {
  const std::optional<double> value = try_number(text);
  if (!value || *value != std::floor(*value) || *value < lowest || *value > highest) {
    fail("'{}' is not a whole number from {} to {}", excerpt(text), lowest, highest);
  }
  return static_cast<long long>(*value);
}

std::vector<double> parse_numbers(const std::vector<std::string_view>& words, std::size_t count) {
  if (words.size() != count) fail("it has {} numbers, but needs {}", words.size(), count);
  std::vector<double> numbers(count);
  std::transform(words.begin(), words.end(), numbers.begin(), parse_number);
  return numbers;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 60;
  text = trimmed(text);
  std::string start(text.substr(0, longest));
  if (as_utf8(start) != start)
    std::erase_if(start, [](unsigned char byte) { return byte >= 0x80; });
  std::replace_if(
      start.begin(), start.end(), [](unsigned char byte) { return byte < ' '; }, ' ');
  return text.size() > longest ? start + "..." : start;
}

}  // namespace conecl::io
