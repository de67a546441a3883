#include "reconstruction/ct/iterative/plan.hpp"

#include "host/base/fail.hpp"
#include "host/base/text.hpp"
#include "host/base/vocabulary.hpp"
#include "host/memory/memory_budget.hpp"
#include "host/platform/host_memory.hpp"
#include "reconstruction/ct/projectors/pair/pair_plan.hpp"
#include "reconstruction/slabs/scheduler.hpp"

namespace conecl::ct {
namespace {

struct Sizes {
  std::uint64_t volume;
  std::uint64_t scan;

  std::uint64_t of_vectors(Method method, int subsets) const {
    if (method == Method::tv) return 6 * volume + 3 * scan + scan / subsets;
    if (method == Method::sirt || method == Method::sart)
      return 3 * volume + 2 * scan + 2 * scan / subsets;
    return 3 * volume + 2 * scan;
  }
};

// What the pair would take of `memory`. Throws TooLittleMemory.
std::uint64_t projector_memory(std::span<const DeviceInfo> devices, const PairJob& job,
                               std::uint64_t memory) {
  const auto plans = ocl::plan_each(
      devices, memory, job.size, [&](const DeviceInfo& device, std::uint64_t budget) {
        const ocl::Tuning tuning = ocl::load_tuning(ocl::tuning_path(), device);
        return plan_pair(device, job, pair_candidates(Direction::forward, device, tuning).front(),
                         pair_candidates(Direction::adjoint, device, tuning).front(), budget)
            .memory;
      });
  return std::ranges::max(plans) * devices.size();
}

std::optional<SolverPlan> plan_on_device(std::span<const DeviceInfo> devices, const PairJob& job,
                                         const Sizes& sizes, SolverPlan plan,
                                         std::uint64_t memory) {
  const auto fastest = std::ranges::max_element(devices, {}, slabs::guessed_speed);
  // Devices in the host's memory can share its vectors. One card is faster than several that must
  // fetch them over a bus at every step.
  if (devices.size() > 1 && !fastest->discrete) return std::nullopt;
  const std::uint64_t budget = ocl::memory_budget(*fastest, memory);
  if (std::max(sizes.volume, sizes.scan) > fastest->max_buffer ||
      budget < plan.vectors + sizes.volume / 2)
    return std::nullopt;
  try {
    plan.projector = projector_memory({&*fastest, 1}, job, budget - plan.vectors);
  } catch (const TooLittleMemory&) {
    return std::nullopt;
  }
  plan.holder = fastest - devices.begin();
  return plan;
}

SolverPlan plan_on_host(std::span<const DeviceInfo> devices, const PairJob& job, SolverPlan plan,
                        std::uint64_t memory) {
  // The largest kernels take three slices of six volumes, or four views.
  const std::uint64_t least_parts =
      sizeof(float) *
      std::max<std::uint64_t>(18ULL * job.size[0] * job.size[1], 4 * job.view_pixels);
  const std::uint64_t ample =
      std::max(std::min<std::uint64_t>(256 << 20, plan.vectors), 4 * least_parts);
  plan.parts = memory == 0 ? ample : std::clamp(memory / 4, least_parts, ample);
  const auto try_with = [&](std::uint64_t parts) {
    plan.parts = parts;
    plan.projector =
        projector_memory(devices, job, memory == 0 ? 0 : std::max(memory, parts + 1) - parts);
    return plan;
  };
  try {
    return try_with(plan.parts);
  } catch (const TooLittleMemory& refusal) {
    if (memory < refusal.least() + least_parts)
      ocl::refuse_budget(memory, refusal.least() + least_parts, job.size);
    return try_with(least_parts);
  }
}

}  // namespace

SolverPlan plan_solver(std::span<const DeviceInfo> devices, const Domain& domain, Method method,
                       int subsets, std::uint64_t memory) {
  if (devices.empty()) fail("the list of devices is empty");
  const Grid& grid = domain.grid;
  const Sizes sizes{sizeof(float) * grid.voxels(),
                    sizeof(float) * domain.view_pixels() * domain.views.size()};
  const auto require_on_host = [&](std::uint64_t bytes) {
    if (const std::uint64_t free = platform::free_host_memory(); bytes > free) {
      fail(
          "{} holds {} for {} x {} x {} voxels and their rays, but the host has {} free. Choose a "
          "larger {} with {}, or fewer slices",
          to_string(method), format_bytes(bytes), grid.size[0], grid.size[1], grid.size[2],
          format_bytes(free), vocabulary.option("voxel"), vocabulary.setting("bin", "auto"));
    }
  };
  require_on_host(sizes.volume + sizes.scan);
  validate(grid);
  const PairJob job = PairJob::of(domain.geometry, grid, panels_of(domain.geometry, grid));
  const SolverPlan bare{.vectors = sizes.of_vectors(method, subsets)};
  if (method != Method::fdk && method != Method::metal) {
    if (const auto plan = plan_on_device(devices, job, sizes, bare, memory)) return *plan;
  }
  require_on_host(bare.vectors);
  return plan_on_host(devices, job, bare, memory);
}

// More subsets take fewer passes, but each costs a visit to the whole volume. For tv on a GPU that
// is like projecting ten views.
int usual_subsets(Method method, double views) {
  if (method != Method::sart && method != Method::tv) return 1;
  const double most = method == Method::tv ? std::max(8.0, views / 90) : std::max(12.0, views / 24);
  return static_cast<int>(std::clamp(views / 3, 1.0, most) + 0.01);
}

}  // namespace conecl::ct
