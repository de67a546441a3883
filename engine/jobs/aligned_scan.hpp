#pragma once

#include <conecl/device.hpp>
#include <conecl/scan.hpp>

namespace conecl {

/// open_scan, then alignment for the keys that are "auto". The numbers found replace "auto" in
/// `settings`, so that a record of them repeats the run exactly.
Scan open_aligned_scan(const Device& device, ScanSettings& settings, const Observer& observer);

}  // namespace conecl
