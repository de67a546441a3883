#pragma once

// How the kernels of the matched pair lay out their running sums. Plans and launches share it.

#include <algorithm>
#include <cstdint>

#include "host/base/integers.hpp"
#include "host/opencl/vector_width.hpp"
#include "reconstruction/ct/projectors/pair/pair_settings.hpp"

namespace conecl::ct {

struct SumsLayout {
  int pitch = 0;            ///< From one line, column or row to the next, as the kernel counts.
  std::uint64_t bytes = 0;  ///< Of all.
};

/// The lines of a box of `size`, in a panel's axes, for forward projection.
inline SumsLayout line_sums(PairKernel kernel, const DeviceInfo& device,
                            const std::array<int, 3>& size) {
  if (kernel == PairKernel::portable) return {};
  if (kernel == PairKernel::gpu) {
    const int pitch = round_up(size[2] + 3, 4);
    return {pitch, sizeof(float) * pitch * size[0] * size[1]};
  }
  const int lanes = ocl::vector_lanes(device);
  const int pitch = round_up(size[2] + 3, 2 * lanes);
  return {pitch, sizeof(float) * (std::uint64_t{1} * pitch * round_up(size[0], lanes) * size[1] +
                                  std::uint64_t{4} * lanes)};
}

/// The columns of some panels, for the adjoint.
inline SumsLayout column_sums(PairKernel kernel, const DeviceInfo& device, int columns, int rows,
                              int views) {
  if (kernel != PairKernel::gpu) {
    const int spare = round_up(columns + 1, ocl::vector_lanes(device));
    return line_sums(kernel, device, {spare, views, rows});
  }
  const int pitch = round_up(columns + 3, 16);
  return {pitch, 2 * sizeof(float) * pitch * (rows + 2) * views};
}

/// The most that the bands of cpu_forward.cl take, which are at most `run` rows each.
inline std::uint64_t band_bytes(const PairSettings& forward, const DeviceInfo& device, int columns,
                                int rows, int views) {
  if (forward.kernel != PairKernel::cpu) return 0;
  const int lanes = ocl::vector_lanes(device);
  const int band = std::min(forward.run, round_up(rows, lanes));
  return sizeof(float) * round_up(columns + 1, lanes) * (rows + band) * views;
}

}  // namespace conecl::ct
