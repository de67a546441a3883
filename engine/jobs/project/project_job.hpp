#pragma once

#include <conecl/device.hpp>
#include <conecl/phantom.hpp>

#include "engine/jobs/listing.hpp"

namespace conecl::jobs {

struct ProjectJob {
  std::filesystem::path volume;
  std::optional<Vec3> voxel;  ///< These two override the volume's file.
  std::optional<Vec3> centre;
  std::optional<double> water;  ///< In 1/mm, for a volume in Hounsfield units.
  ScanSettings scan;
  std::filesystem::path scan_file;
  std::filesystem::path output;  ///< A stack, numbered images or a folder.
  Exposure exposure;
  std::uint64_t memory = 0;
};

/// Writes the volume's projections as the scan's files would hold them, and a scan file for them.
Json project_volume(std::span<const Device> devices, ProjectJob job, const Observer& observer);

}  // namespace conecl::jobs
