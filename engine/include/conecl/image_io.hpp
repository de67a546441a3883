#pragma once

#include <conecl/image.hpp>
#include <filesystem>

namespace conecl {

/// Reads a file that holds one grey image, in its stored type; docs/formats.md lists the formats.
Image read_image(const std::filesystem::path& path);

/// Writes a .png (uint8 or uint16) or a .tif (any type). The file appears only when whole.
void write_image(const std::filesystem::path& path, const Image& image);

}  // namespace conecl
