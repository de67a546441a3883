#include "reconstruction/ct/fdk/fdk_executor.hpp"

#include <algorithm>

#include "host/memory/memory_budget.hpp"
#include "reconstruction/ct/preprocess/prepass.hpp"

namespace conecl::ct {

FdkExecutor::FdkExecutor(std::span<const Device> devices, FdkJob job, slabs::SlabUse use,
                         VolumeSink* sink, const Observer& observer)
    : job_(std::move(job)), use_(std::move(use)), output_{.sink = sink}, executor_{job_.slices} {
  use_.devices = static_cast<int>(devices.size());
  std::vector<JobKernels> kernels;
  for (const Device& device : devices)
    kernels.push_back(settle_kernels(device.runtime(), job_, observer));
  const std::vector<DevicePlan> plans =
      plan_devices(ocl::infos_of(devices), job_, use_, observer, kernels);
  if (devices.size() > 1) output_.order.emplace(job_.slices.first, 0);
  if (sink != nullptr) sink->begin(job_.grid);
  for (std::size_t i = 0; i < devices.size(); ++i) {
    auto producer = std::make_unique<FdkProducer>(devices[i].runtime(), job_, use_, plans[i],
                                                  output_, observer);
    producers_.push_back(producer.get());
    executor_.producers.push_back(std::move(producer));
  }
  const FdkProducer& fastest = **std::ranges::max_element(
      producers_, {}, [](const auto& producer) { return producer->pace().speed; });
  run_prepass(fastest.runtime(), job_.scan, job_.angular_steps, fastest.plan().plan.prepass_group,
              observer);
  observer.progress(0);
}

void FdkExecutor::sweep(std::span<slabs::SlabVisitor* const> visitors, const Observer& observer) {
  executor_.sweep(visitors, observer);
  if (!report_) conclude(observer);
}

void FdkExecutor::pull(const NextSlices& next, const Observer& observer) {
  executor_.pull(next, observer);
  conclude(observer);
}

FdkReport FdkExecutor::report() const {
  FdkReport report = report_.value();
  report.seconds = job_.watch.seconds();
  return report;
}

void FdkExecutor::conclude(const Observer& observer) {
  std::vector<DevicePlan> plans;
  for (const auto& producer : producers_) plans.push_back(producer->plan());
  FdkReport report = planned_report(job_, plans);
  report.passes = report.slabs = 0;
  Repairs repairs;
  ViewProfiles profiles;
  for (const auto& producer : producers_) {
    report.passes += producer->tally().passes;
    report.slabs += producer->tally().slabs;
    repairs.add(producer->tally().repairs);
    profiles.add(producer->tally().profiles);
    const StageSeconds stages = producer->stages();
    using S = StageSeconds;
    for (const auto stage : {&S::read, &S::upload, &S::prepare, &S::filter, &S::backproject,
                             &S::download, &S::write}) {
      report.stages.*stage += stages.*stage;
    }
  }
  // The passes over a helix take other views, and not other rows.
  if (job_.helix)
    repairs.pixels_per_view =
        std::uint64_t{1} * job_.scan.raw_geometry.columns * job_.scan.preparation.region.rows;
  repairs.report(*job_.scan.source, observer);
  profiles.report(*job_.scan.source, job_.scan.places, repairs.blank_views(), observer);
  report.repaired_pixels = repairs.total();
  report_ = report;
  if (VolumeSink* const sink = std::exchange(output_.sink, nullptr)) sink->finish();
}

}  // namespace conecl::ct
