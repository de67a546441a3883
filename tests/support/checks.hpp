#pragma once

#include <doctest/doctest.h>

#include <conecl/error.hpp>
#include <string>
#include <string_view>

namespace conecl::test {

/// The message of the Error that `action` throws, or "no error".
template <typename Action>
std::string error_of(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

/// Checks that `text` holds every one of the parts.
template <typename... Parts>
void check_mentions(const std::string& text, const Parts&... parts) {
  for (const std::string_view part : {std::string_view(parts)...}) {
    CHECK_MESSAGE(text.find(part) != std::string::npos, "'", std::string(part), "' not in: ", text);
  }
}

}  // namespace conecl::test
