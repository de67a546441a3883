#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/io/files/limits.hpp"
#include "host/base/encodings.hpp"
#include "host/base/paths.hpp"
#include "host/base/text.hpp"

namespace conecl::io {

/// The file as decode_text gives it.
std::string read_text_file(const fs::path& path, std::size_t max_bytes = max_text_bytes);

/// Throws Error unless `text` is a finite number. Its decimal mark may be a comma.
double parse_number(std::string_view text);
/// Throws Error unless `text` is a whole number within the limits.
long long parse_integer(std::string_view text, long long lowest, long long highest);
/// Throws Error unless there are exactly `count` words, all numbers.
std::vector<double> parse_numbers(const std::vector<std::string_view>& words, std::size_t count);

/// The start of `text`, on one line and short enough for a message.
std::string excerpt(std::string_view text);

}  // namespace conecl::io
