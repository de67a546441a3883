#pragma once

#include <conecl/device.hpp>
#include <optional>
#include <vector>

#include "host/opencl/tuning_file.hpp"

namespace conecl::ct {

enum class Direction { forward, adjoint };
enum class PairKernel { gpu, cpu, portable };

std::string_view to_string(PairKernel kernel);
/// Its name in the tuning file, such as "projector-forward".
std::string workload_name(Direction direction);

/// The choices for one direction of the matched pair that change its speed and not its result. The
/// kernels' files say what they mean there.
struct PairSettings {
  PairKernel kernel = PairKernel::portable;
  int group_x = 1;
  int group_y = 1;
  int run = 1;
  int batch = 64;     ///< Views in one launch.
  int registers = 0;  ///< A cap for one work-item on NVIDIA's cards; 0 leaves it to the compiler.

  friend bool operator==(const PairSettings&, const PairSettings&) = default;
};

/// Settings that replace the tuned and built-in ones, for the tuner, benchmarks and tests.
struct ForcedSettings {
  std::optional<PairSettings> forward;
  std::optional<PairSettings> adjoint;
};

/// Whether the kernel takes these values, and the device has room for its groups.
bool can_run(const PairSettings& settings, Direction direction, const DeviceInfo& device);

/// The built-in settings of a kernel, as large as the device allows.
PairSettings default_pair_settings(PairKernel kernel, Direction direction,
                                   const DeviceInfo& device);

/// The tuned, the built-in and the portable settings that can run, best first.
std::vector<PairSettings> pair_candidates(Direction direction, const DeviceInfo& device,
                                          const ocl::Tuning& tuning);

ocl::Tuned to_tuned(const PairSettings& settings);
/// Throws Error for a name that no kernel takes.
PairSettings pair_settings_from(const ocl::Tuned& tuned);
/// Such as "gpu group_x=4 group_y=4 run=128 batch=64".
std::string describe(const PairSettings& settings);

}  // namespace conecl::ct
