#include "engine/cli/arguments/raw_flags.hpp"

#include "engine/cli/arguments/flag_values.hpp"
#include "host/base/text.hpp"

namespace conecl::cli {

void RawFlags::declare(Command& command, const std::string& voxel_flag) {
  voxel_flag_ = voxel_flag;
  const std::string heading = "A bare raw volume";
  command.key("--shape", shape_, "X Y Z", "Voxels along each side; x runs fastest", heading);
  command.key("--pixel-type", pixel_type_, "TYPE", "Such as uint8, uint16 or float32", heading);
  command.key(voxel_flag, voxel_, "MM", "A voxel's side in millimetres, or its three sides",
              heading);
  command.key("--header-bytes", header_bytes_, "BYTES", "Bytes to skip at the start", heading);
  command.key("--big-endian", big_endian_, "true|false", "The high byte comes first", heading);
}

std::optional<BareRaw> RawFlags::layout(const Observer& observer) const {
  if (!shape_ && !pixel_type_ && !voxel_ && !header_bytes_ && !big_endian_) {
    return std::nullopt;
  }
  if (!shape_ || !pixel_type_) {
    throw UsageError(
        "a bare raw volume needs both --shape and --pixel-type; other files state their own layout "
        "and voxel size");
  }
  constexpr std::array<std::string_view, 2> truths{"false", "true"};
  BareRaw raw{.grid = grid_of("--shape", *shape_, voxel_)};
  raw.header_bytes = count_of("--header-bytes", header_bytes_.value_or("0"), 0, 1LL << 40);
  from_flag([&] {
    raw.type = parse_pixel_type(pixel_type_.value());
    raw.big_endian = choose("--big-endian", big_endian_.value_or("false"), truths) == 1;
  });
  if (!voxel_) observer.warn("no " + voxel_flag_ + " is given, so 1 mm is assumed");
  return raw;
}

}  // namespace conecl::cli
