#pragma once

#include <conecl/fdk_options.hpp>
#include <conecl/field_of_view.hpp>
#include <conecl/volume_io.hpp>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace conecl {

/// The keys of a scan file, typed; docs/scan-file.md describes each. Paths are absolute or relative
/// to the working folder.
struct ScanSettings {
  FdkOptions fdk;  ///< All but the flat and dark images, which open_scan loads.
  VolumeRequest volume;
  WriteOptions output;
  bool find_centre_offset = false;  ///< centre_offset_px = "auto"
  bool find_roll = false;           ///< roll_deg = "auto"
};

/// One key of the scan file, which is also a flag: source_to_axis is --source-to-axis.
struct ScanKey {
  std::string_view table;  ///< Such as "geometry".
  std::string_view name;   ///< Unique over all tables.
  std::string_view value;  ///< What it takes, with the unit, such as "MM" or "PIXELS|auto".
  std::string_view help;
  int max_words = 1;  ///< How many words its flag takes at the most, as in --size 512 512 400.
};

std::span<const ScanKey> scan_keys();

/// Sets a key from a flag's text; a list is separated by commas or blanks. It replaces whatever it
/// excludes, so that --air overrides a file's flat. Throws Error naming the key.
void set_scan_key(ScanSettings& settings, std::string_view name, std::string_view text);

/// Reads a scan file, a scanner's file, or a folder that holds one of these or only images.
ScanSettings read_scan_settings(const std::filesystem::path& path, const Observer& observer = {});

}  // namespace conecl
