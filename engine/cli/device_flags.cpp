#include "engine/cli/device_flags.hpp"

#include <fmt/core.h>

namespace conecl::cli {

void DeviceFlags::declare(Command& command) {
  command.text("--device", choice_, "WHICH",
               "An index, cpu, gpu, or part of a name, from `conecl devices`");
  command.text("--config", config_, "FILE", "A TOML file with a [device] table (./conecl.toml)");
}

DeviceInfo DeviceFlags::choose(const Observer& observer) const {
  const DeviceRequest wish = request();
  const std::vector<DeviceInfo> devices = list_devices();
  DeviceInfo device = choose_device(devices, wish);
  observer.note(fmt::format("device: {} ({}), {}", device.name, device.platform,
                            wish.origin.empty() ? "chosen automatically" : "from " + wish.origin));
  if (wish.origin.empty() && device.type == DeviceType::cpu && !driver_advice(devices).empty()) {
    observer.warn(
        "an NVIDIA driver is installed but not in use; `conecl devices` says how to mend that");
  }
  return device;
}

}  // namespace conecl::cli
