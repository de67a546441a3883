#pragma once

#include <conecl/export.hpp>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace conecl {

enum class DeviceType { cpu, gpu, accelerator };

CONECL_API std::string_view to_string(DeviceType type);

/// What a device is and what it can do. Plans are made from this alone.
struct DeviceInfo {
  int index = 0;  ///< Its place in list_devices().
  std::string platform;
  std::string name;
  std::string vendor;
  std::string driver;
  std::string opencl_version;
  DeviceType type = DeviceType::cpu;
  bool discrete = false;  ///< It has its own memory, so data must cross a bus.
  int compute_units = 1;
  int float_lanes = 1;  ///< The width of its vector registers.
  int max_group_size = 1;
  std::uint64_t memory = 0;        ///< Bytes.
  std::uint64_t max_buffer = 0;    ///< Bytes.
  std::uint64_t local_memory = 0;  ///< Bytes for one work-group.
  bool images = false;
  int max_image_side = 0;
  int max_image_layers = 0;
  int nvidia_generation = 0;  ///< The major compute capability under NVIDIA's driver, otherwise 0.
  std::string opencl_c_version;  ///< Of its compiler.
  bool embedded_profile = false;
  /// Its images may hold one float a pixel. Only an open Device can find that they may not.
  bool float_images = true;
};

/// Which device is wanted. Every field that is set must match; names match by substring, in any
/// case. Among several matches a discrete GPU comes first, then any GPU, then the CPU.
struct DeviceRequest {
  std::string platform;
  std::string name;
  std::string platform_or_name;
  std::optional<DeviceType> type;
  std::optional<int> index;  ///< Counts, from 0, the devices that match the other fields.
  std::string origin;        ///< Who asked, for messages. Empty if nobody did.
};

/// Every device of every OpenCL platform; empty if there is no platform.
CONECL_API std::vector<DeviceInfo> list_devices();

/// The user's wish, strongest first: `choice`, CONECL_DEVICE, the [device] table of `config` or
/// ./conecl.toml, that of conecl.toml in the user's config folder. A choice is an index, "cpu",
/// "gpu", "accelerator", "auto", or part of a device's or platform's name.
CONECL_API DeviceRequest configured_device(std::string_view choice = {},
                                           const std::filesystem::path& config = {});

/// Never falls back: if nothing matches, the Error lists what exists. A device below OpenCL 1.2 is
/// never chosen.
CONECL_API DeviceInfo choose_device(std::span<const DeviceInfo> devices,
                                    const DeviceRequest& request);

/// How to fix an OpenCL set-up that has no platform or hides a GPU; empty if all is well.
CONECL_API std::string driver_advice(std::span<const DeviceInfo> devices);

namespace ocl {
class Runtime;
}
using ocl::Runtime;

/// An open device, with its compiled kernels and staging memory. Copies share it, and several
/// threads may use it at once. Keep one for many jobs: the first job pays for compiling.
class Device {
 public:
  /// The device that configured_device() asks for.
  CONECL_API Device();
  CONECL_API explicit Device(const DeviceRequest& request);
  /// Opens device `info.index` and believes `info`, so lowered limits simulate a weaker device.
  CONECL_API explicit Device(const DeviceInfo& info);

  CONECL_API const DeviceInfo& info() const;
  /// For the library's own algorithms.
  Runtime& runtime() const { return *runtime_; }

 private:
  std::shared_ptr<Runtime> runtime_;
};

}  // namespace conecl
