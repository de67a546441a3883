#include "reconstruction/ct/fdk/device_plan.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/base/out_of_memory.hpp"
#include "host/base/text.hpp"
#include "host/memory/memory_budget.hpp"
#include "host/threads/parallel.hpp"

namespace conecl::ct {
namespace {

int prepass_rows(const PreparedScan& scan) {
  const int for_rings = scan.corrections.ring_width_px > 0 ? scan.preparation.region.rows : 0;
  return std::max(for_rings, scan.corrections.air_region_px.value_or(PixelRegion{}).rows);
}

void describe_plan(const DevicePlan& part, const slabs::SlabUse& use, const std::string& whose,
                   const Observer& observer) {
  const Plan& plan = part.plan;
  const std::string_view pose = plan.kernel.upright ? "upright" : "general";
  observer.note(fmt::format("kernel{}: {}, {} geometry", whose, describe(plan.kernel.settings),
                            plan.kernel.helical ? "helical" : pose));
  const std::string cut =
      use.in_chunks()
          ? fmt::format("slabs of up to {} slices, each from a pass", plan.thickest_slab())
          : fmt::format("{} slab{} of up to {} slices from {} pass{}", plan.slab_count(),
                        plan.slab_count() == 1 ? "" : "s", plan.thickest_slab(), plan.passes.size(),
                        plan.passes.size() == 1 ? "" : "es");
  observer.note(fmt::format("plan{}: {} over up to {} detector rows, in {}", whose, cut,
                            plan.widest_measured_band().count,
                            format_bytes(plan.memory + part.filter_memory())));
}

}  // namespace

DevicePlan plan_on(const DeviceInfo& device, const JobKernels& kernels, const FdkJob& job,
                   const slabs::SlabUse& use, Range slices, std::uint64_t budget) {
  const auto of_visitor = [&](std::uint64_t whole) {
    return use.visitor_memory ? use.visitor_memory(device, whole) : slabs::VisitorMemory{};
  };
  const auto filter = [&](std::uint64_t whole) -> std::optional<filters::FilterStage> {
    if (!job.filter) return std::nullopt;
    // Thin slabs leave the device sooner, but a single slab can be kept for a second sweep.
    const int most = use.visitor_memory ? job.grid.size[2] : std::max(32, 4 * job.filter->halo());
    return job.filter->within(device, whole, most);
  };
  const auto left_of = [&](std::uint64_t whole) {
    const auto [working, results] = of_visitor(whole);
    const auto stage = filter(whole);
    return whole - std::min(whole, working + results + (stage ? stage->memory() : 0));
  };
  const PreparedScan& scan = job.scan;
  const PlanRequest request{.device = device,
                            .geometry = job.geometry,
                            .preparation = scan.preparation,
                            .raw = scan.source->shape(),
                            .kernel = kernels.backprojection,
                            .filter = kernels.filter,
                            .budget = left_of(budget),
                            .host_threads = host_threads(),
                            .slices = slices,
                            .in_chunks = use.in_chunks(),
                            .host_budget = ocl::host_budget(use.devices),
                            .reads_whole_views = scan.source->reads_whole_views(),
                            .keeps_slab = static_cast<bool>(use.visitor_memory),
                            .is_filtered = job.filter.has_value(),
                            .measures_rings = scan.corrections.ring_width_px > 0,
                            .prepass_rows = prepass_rows(scan),
                            .upright = job.upright.get(),
                            .helix = job.helix.get()};
  try {
    return {make_plan(request), slices, budget, of_visitor(budget), filter(budget), kernels};
  } catch (const TooLittleMemory& refusal) {
    const auto enough = [&](std::uint64_t whole) { return left_of(whole) >= refusal.least(); };
    ocl::refuse_budget(budget, ocl::least_budget(enough), job.grid.size);
  }
}

std::vector<DevicePlan> plan_devices(std::span<const DeviceInfo> devices, const FdkJob& job,
                                     const slabs::SlabUse& use, const Observer& observer,
                                     std::span<const JobKernels> settled) {
  std::vector<DevicePlan> plans = ocl::plan_each(
      devices, job.memory, job.grid.size, [&](const DeviceInfo& device, std::uint64_t budget) {
        const JobKernels kernels =
            settled.empty() ? likely_kernels(device, job) : settled[&device - devices.data()];
        return plan_on(device, kernels, job, use, job.unfiltered(job.slices), budget);
      });
  for (std::size_t i = 0; i < plans.size(); ++i) {
    const std::string whose =
        plans.size() > 1 ? fmt::format(" on device {}", devices[i].index) : "";
    describe_plan(plans[i], use, whose, observer);
  }
  return plans;
}

FdkReport planned_report(const FdkJob& job, std::span<const DevicePlan> plans) {
  const Plan& first = plans.front().plan;
  FdkReport report{.kernel = first.kernel.settings.kernel,
                   .passes = static_cast<int>(first.passes.size()),
                   .slabs = first.slab_count(),
                   .batch = first.kernel.settings.batch,
                   .air = job.estimated_air};
  for (const DevicePlan& part : plans) report.memory += part.plan.memory + part.filter_memory();
  return report;
}

FdkReport plan_only(std::span<const DeviceInfo> devices, const FdkJob& job, slabs::SlabUse use,
                    const Observer& observer) {
  use.devices = static_cast<int>(devices.size());
  return planned_report(job, plan_devices(devices, job, use, observer));
}

}  // namespace conecl::ct
