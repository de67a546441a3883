#pragma once

#include <conecl/scan.hpp>

#include "host/base/paths.hpp"

namespace conecl::io {

/// Where every stored view of a scan lies, whichever are left out.
struct ScanLayout {
  Geometry geometry;  ///< Of the turned and mirrored images.
  Grid stored;        ///< Columns, rows and views as the files hold them, and any pitch and origin.
  bool has_spacing = false;
  Paths input_files;  ///< The images, flats, darks and file of views that exist.
};

/// The images may be absent if the settings state their size and count.
ScanLayout scan_layout(const ScanSettings& settings, const Observer& observer);

}  // namespace conecl::io
