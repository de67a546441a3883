#pragma once

#include <string_view>

#include "host/base/paths.hpp"

namespace conecl::io {

/// The path that a name from a header or scan file stands for; it may be a pattern. Text is read as
/// UTF-8, which turns a Latin-1 name into another. If only the Latin-1 one exists, that is meant.
fs::path path_of_stored_name(const fs::path& folder, std::string_view name);

}  // namespace conecl::io
