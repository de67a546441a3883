#pragma once

#include <fmt/core.h>

#include "engine/jobs/listing.hpp"

namespace conecl::cli {

using jobs::Json;

/// File names need not be UTF-8, which JSON must be; their stray bytes are replaced.
void print_json(const Json& listing);

/// Formats a listing's fields by name, as in "{area:g} mm^2". Item 0 of the vector size is
/// {size_0}, and {seconds_ms} is the field seconds in milliseconds.
std::string fill(std::string_view pattern, const Json& listing);

/// Text for the listings that several commands print.
std::string describe_mesh(const Json& mesh);
std::string describe_measurements(const Json& measurements);
std::string describe_stream(const Json& stream);
std::string describe_volume_written(const Json& volume);

}  // namespace conecl::cli
