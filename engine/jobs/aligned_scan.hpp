#pragma once

#include <conecl/align.hpp>
#include <conecl/scan.hpp>

namespace conecl::jobs {

/// Aligns a scan that was opened from a circle; any other is an Error.
Alignment align_scan(const Device& device, const Scan& scan, bool find_centre_offset,
                     bool find_roll, const Observer& observer);

/// The line of a scan file for a value, with its uncertainty as a comment.
std::string describe_centre_offset(const Alignment& alignment);
std::string describe_roll(const Alignment& alignment);

/// Whether any key is still to be found in the images.
bool needs_finding(const ScanSettings& settings);

/// open_scan, and then the keys that are "auto" are found. The numbers found replace "auto" in
/// `settings`, so that a record of them repeats the run exactly. A direction that was read from a
/// scanner's file is checked against the images.
Scan open_aligned_scan(const Device& device, ScanSettings& settings, const Observer& observer);
/// The same for the scan that open_scan has made of these settings. With `checks_fit`, a wrong arc,
/// direction or turn gets a warning even if nothing is aligned.
Scan aligned_scan(const Device& device, Scan scan, ScanSettings& settings, const Observer& observer,
                  bool checks_fit = false);

}  // namespace conecl::jobs
