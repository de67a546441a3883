#pragma once

#include <conecl/scan_settings.hpp>

#include "engine/jobs/mesh_job.hpp"

namespace conecl::jobs {

/// The values that one key of the scan file takes in turn.
struct Sweep {
  std::string key;
  std::vector<std::string> values;
};

struct PreviewOptions {
  int slices = 4;           ///< Evenly spread over the volume's height,
  std::optional<double> z;  ///< or one at this height in millimetres.
  std::optional<std::array<double, 2>> range;
  MeshJob mesh;  ///< For a surface, as is `view`.
  RenderOptions view;
  std::filesystem::path output;  ///< Not written here, only checked against the inputs.
};

/// Each gives a contact sheet. A scan's slices are reconstructed alone, in one reading of it.
Image preview_volume(const std::filesystem::path& volume, const PreviewOptions& options,
                     const Observer& observer);
Image preview_scan(const Device& device, ScanSettings settings, const PreviewOptions& options,
                   const Observer& observer);
Image preview_sweep(const Device& device, ScanSettings settings, const Sweep& sweep,
                    const PreviewOptions& options, const Observer& observer);

/// Each gives a shaded picture of the surface.
Image preview_volume_surface(const Device& device, const std::filesystem::path& volume,
                             const PreviewOptions& options, const Observer& observer);
Image preview_scan_surface(const Device& device, ScanSettings settings,
                           const PreviewOptions& options, const Observer& observer);

}  // namespace conecl::jobs
