#pragma once

#include <conecl/fdk.hpp>
#include <conecl/scan_settings.hpp>

#include "engine/jobs/mesh_job.hpp"

namespace conecl {

/// From a scan on disk to a volume, a mesh or both.
struct ReconstructJob {
  ScanSettings settings;
  std::filesystem::path scan_file;  ///< Where the settings came from, which is not overwritten.
  std::filesystem::path output;     ///< Of the volume; may be empty if there is a mesh.
  bool dry_run = false;             ///< Checks and plans, and writes nothing.
  std::optional<MeshJob> mesh;
};

struct ReconstructResult {
  Grid grid;
  FdkReport report;
  std::filesystem::path record;
  std::optional<MeshResult> mesh;
};

ReconstructResult reconstruct(const Device& device, ReconstructJob job, const Observer& observer);

}  // namespace conecl
