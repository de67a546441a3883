#pragma once

#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace conecl::io {

/// The "key = value" lines of a header, or of one section of a scanner's file. Keys are compared by
/// their letters and digits alone, since case, blanks and punctuation vary with the writer.
class Fields {
 public:
  /// Adds a line if it has the separator.
  void add_line(std::string_view line, std::string_view separator = "=");

  /// The first of these keys that is present, or the first of the list if none is.
  std::string_view spelling(std::initializer_list<std::string_view> keys) const;
  bool has(std::string_view key) const;

  /// These throw Error, naming the key, if it is missing, is given two values, or has a wrong one.
  const std::string& text(std::string_view key) const;
  double number(std::string_view key) const;
  double positive(std::string_view key) const;
  long long integer(std::string_view key, long long lowest, long long highest) const;

  std::vector<double> numbers(std::string_view key, std::size_t count,
                              std::string_view separators = " \t") const;

  /// In lower case.
  std::string word_or(std::string_view key, std::string_view absent) const;
  double number_or(std::string_view key, double absent) const;

  /// Every key as the file spells it, with its value, in the file's order.
  const std::vector<std::pair<std::string, std::string>>& lines() const { return lines_; }

 private:
  std::vector<std::pair<std::string, std::string>> lines_;
  std::map<std::string, std::vector<std::string>> values_;
};

/// Only the letters and digits, in lower case.
std::string folded_key(std::string_view key);

}  // namespace conecl::io
