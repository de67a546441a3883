#include "engine/io/scan/key_values.hpp"

#include <toml++/toml.h>

#include <algorithm>
#include <sstream>

#include "engine/io/files/stored_name.hpp"
#include "host/base/fail.hpp"
#include "host/base/text.hpp"
#include "host/platform/process.hpp"

namespace conecl::io {
namespace {

/// With links resolved, so that removing ".." from a path keeps the file that it names.
fs::path real_folder(const fs::path& folder) {
  const fs::path whole = fs::absolute(folder.empty() ? "." : folder);
  std::error_code error;
  const fs::path real = fs::weakly_canonical(whole, error);
  return error ? whole : real;
}

}  // namespace

fs::path parse_path(std::string_view text, const fs::path& folder) {
  if (text.empty()) fail("the name is empty");
  if (text.size() > max_pattern_length || text.find('\0') != std::string_view::npos) {
    fail("'{}' is too long for a file's name, or has a zero byte in it", excerpt(text));
  }
  const fs::path home = platform::home_folder();
  if (text.starts_with("~/") && !home.empty()) return home / text.substr(2);
  const bool climbs = text.starts_with("..") && !folder.empty();
  return climbs ? path_of_stored_name(real_folder(folder), text).lexically_normal()
                : path_of_stored_name(folder, text);
}

std::vector<std::string_view> list_words(std::string_view text) {
  return split_words(text, ", \t\r\n[]");
}

bool starts_with_number(std::string_view text) {
  const std::vector<std::string_view> words = list_words(text);
  return words.empty() || try_number(words[0]).has_value();
}

std::string toml_string(std::string_view text) {
  std::ostringstream out;
  out << toml::toml_formatter(toml::value(as_utf8(text)),
                              toml::format_flags::allow_unicode_strings);
  return out.str();
}

std::string toml_value(const fs::path& file, const fs::path& folder) {
  constexpr int most_levels_up = 2;
  const fs::path whole = real_folder(file.parent_path()) / file.filename();
  const fs::path base = real_folder(folder);
  const fs::path relative = whole.lexically_relative(base);
  const auto levels_up = std::count(relative.begin(), relative.end(), "..");
  // A relative path through the root folder would break when both folders are moved together.
  const bool near = !relative.empty() && levels_up <= most_levels_up &&
                    levels_up < std::distance(base.begin(), base.end()) - 1;
  const std::string text = near ? relative : whole;
  const bool misleading = text.starts_with('~') || starts_with_number(text);
  return toml_string(misleading ? fmt::format("./{}", text) : text);
}

// The shortest text that reads back to the same double; toml++ would write 0.10000000000000001.
// Whole numbers too large for a TOML integer come out with an exponent.
std::string toml_value(double value) { return fmt::format("{}", value + 0.0); }

std::string toml_value(const std::vector<double>& values) {
  constexpr std::size_t per_line = 6;
  std::string text = "[";
  for (std::size_t i = 0; i < values.size(); ++i) {
    const bool new_line = values.size() > per_line && i % per_line == 0;
    if (i > 0) text += new_line ? "," : ", ";
    if (new_line) text += "\n  ";
    text += toml_value(values[i]);
  }
  return text + (values.size() > per_line ? "\n]" : "]");
}

std::string toml_value(const Vec3& value) {
  return toml_value(std::array{value.x, value.y, value.z});
}

std::string toml_value(const PixelRegion& value) {
  return toml_value(std::array{value.first_column, value.first_row, value.columns, value.rows});
}

}  // namespace conecl::io
