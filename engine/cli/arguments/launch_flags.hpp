#pragma once

#include <limits>

#include "engine/io/files/input_file.hpp"
#include "engine/io/files/text_file.hpp"
#include "host/base/fail.hpp"
#include "host/base/text.hpp"
#include "host/opencl/tuning_file.hpp"

namespace conecl::cli {

/// Reads a kernel's name and its NAME=NUMBER words, as `conecl tune` prints them.
inline ocl::Tuned parse_launch_settings(const std::string& text, std::string_view flag) {
  ocl::Tuned tuned;
  for (const std::string_view word : split_words(text)) {
    const std::size_t equals = word.find('=');
    if (tuned.kernel.empty()) {
      tuned.kernel = word;
    } else if (equals == std::string_view::npos) {
      fail("'{}' in {} is not NAME=NUMBER", word, flag);
    } else {
      tuned.values[std::string(word.substr(0, equals))] =
          io::about(fmt::format("'{}' in {}", word, flag), [&] {
            return io::parse_integer(word.substr(equals + 1), 0, std::numeric_limits<int>::max());
          });
    }
  }
  return tuned;
}

}  // namespace conecl::cli
