#include "engine/jobs/aligned_scan.hpp"

#include "host/fail.hpp"

namespace conecl {

Scan open_aligned_scan(const Device& /*device*/, ScanSettings& settings, const Observer& observer) {
  if (settings.find_centre_offset || settings.find_roll) {
    fail("centre_offset_px and roll_deg must be numbers");
  }
  return open_scan(settings, observer);
}

}  // namespace conecl
