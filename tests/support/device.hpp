#pragma once

#include <conecl/device.hpp>

namespace conecl::test {

/// The configured device, opened once for all tests. CONECL_DEVICE picks another.
inline const Device& device() {
  // Never closed: Oclgrind has torn itself down by the time that statics are destroyed.
  static const auto* const shared = new Device;
  return *shared;
}

/// The same device, described as `change` leaves it: with lower limits, or as another kind.
template <typename Change>
Device device_as_if(const Change& change) {
  DeviceInfo info = device().info();
  change(info);
  return Device(info);
}

}  // namespace conecl::test
