#include "engine/cli/arguments/storage_flags.hpp"

#include <conecl/scan_settings.hpp>

namespace conecl::cli {

void StorageFlags::declare(Command& command) {
  const std::string heading = "How voxels are stored";
  command.key("--output-type", type_, "float32|uint16|uint8", "Another type for the volume",
              heading);
  command.key("--output-range", range_, "LOW HIGH|auto",
              "The values at the two ends of an integer type", heading);
}

std::optional<WriteOptions> StorageFlags::options() const {
  if (!type_ && !range_) return std::nullopt;
  ScanSettings settings;
  from_flag([&] {
    if (type_) set_scan_key(settings, "output_type", *type_);
    if (range_) set_scan_key(settings, "output_range", *range_);
  });
  if (range_ && settings.output.type == PixelType::float32)
    throw UsageError("--output-range needs --output-type uint16 or uint8");
  return settings.output;
}

}  // namespace conecl::cli
