#pragma once

#include <conecl/fdk.hpp>
#include <conecl/scan_settings.hpp>

namespace conecl {

/// From a scan on disk to a volume on disk.
struct ReconstructJob {
  ScanSettings settings;
  std::filesystem::path scan_file;  ///< Where the settings came from, which is not overwritten.
  std::filesystem::path output;
  bool dry_run = false;  ///< Checks and plans, and writes nothing.
};

struct ReconstructResult {
  Grid grid;
  FdkReport report;
  std::filesystem::path record;
};

ReconstructResult reconstruct(const Device& device, ReconstructJob job, const Observer& observer);

}  // namespace conecl
