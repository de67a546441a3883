#include "reconstruction/ct/fdk/fdk_producer.hpp"

#include <algorithm>

#include "host/base/fail.hpp"
#include "host/base/ranges.hpp"
#include "host/base/stopwatch.hpp"
#include "host/base/vocabulary.hpp"
#include "reconstruction/slabs/retry.hpp"

namespace conecl::ct {

FdkProducer::FdkProducer(Runtime& runtime, const FdkJob& job, const slabs::SlabUse& use,
                         DevicePlan plan, FdkOutput& output, const Observer& observer)
    : slabs::SlabProducer(runtime),
      job_(job),
      use_(use),
      plan_(std::move(plan)),
      output_(output),
      target_(sizeof(float) * job.grid.slice_voxels(), std::bind_front(&FdkProducer::write, this)) {
  prepare_source(observer);
}

void FdkProducer::prepare_source(const Observer& observer) const {
  if (job_.decoded && (use_.in_chunks() || plan_.plan.passes.size() > 1))
    job_.decoded->start_keeping(observer);
}

slabs::Pace FdkProducer::pace() const {
  const DeviceInfo& device = runtime().info();
  const int halo = job_.filter ? job_.filter->halo() : 0;
  // With its halo a chunk fills one slab, unless it would then be mostly halo.
  return {.most = std::max(plan_.plan.thickest_slab() - halo, 2 * halo),
          .least = plan_.plan.kernel.settings.run,
          .speed = slabs::guessed_speed(device)};
}

void FdkProducer::replan(std::uint64_t budget, const Observer& observer) {
  pipeline_.reset();
  plan_ = plan_on(runtime().info(), plan_.kernels, job_, use_, plan_.slices, budget);
  prepare_source(observer);
}

double FdkProducer::produce(Range owned, const Needed& needed, const slabs::SlabTap& tap,
                            const Observer& observer) {
  if (owned != owned_) {
    owned_before_ += std::exchange(owned_, owned).count;
    // Repairs in rows or views that earlier slices also use are counted with those slices.
    const Range before{job_.slices.first, owned.first - job_.slices.first};
    tally_.counted_rows = tally_.counted_views = {};
    if (before.count > 0 && job_.helix) {
      tally_.counted_views = job_.helix->views_for(job_.unfiltered(needed(before)));
    } else if (before.count > 0) {
      tally_.counted_rows = job_.measured_rows(needed(before));
    }
  }
  const Range written = unwritten(owned);
  const Range made = tap ? needed(owned) : written;
  if (made.count == 0) return 0;
  const std::vector<Pass> passes = passes_for(job_.unfiltered(made));
  if (!pipeline_) pipeline_.emplace(runtime(), job_, plan_, target_, tally_);
  const double waited = pipeline_->waited();
  pipeline_->run(passes, made, written, tap, observer);
  return pipeline_->waited() - waited;
}

// A chunk that is begun again, with a new pipeline, may have reached the sink in part.
Range FdkProducer::unwritten(Range owned) const {
  if (output_.sink == nullptr) return {};
  if (pipeline_) return owned;
  const auto done = static_cast<int>(target_.written() - owned_before_);
  if (done < 0)
    fail("{} ran out of memory and lost a finished slab; set a lower {}", runtime().info().name,
         vocabulary.option("memory"));
  return {owned.first + done, owned.count - done};
}

std::vector<Pass> FdkProducer::passes_for(Range slices) {
  if (!use_.in_chunks()) {
    if (slices != plan_.slices) {
      pipeline_.reset();
      plan_ = plan_on(runtime().info(), plan_.kernels, job_, use_, slices, plan_.budget);
    }
    return plan_.plan.passes;
  }
  std::vector<Pass> passes;
  for (const Range slab : cut_into(slices, plan_.plan.thickest_slab()))
    passes.push_back(pass_for(job_.geometry, job_.upright.get(), job_.helix.get(), {slab}));
  return passes;
}

void FdkProducer::write(int first_slice, std::span<const std::byte> voxels) {
  const auto deliver = [&] {
    const Stopwatch watch;
    output_.sink->write(first_slice, {reinterpret_cast<const float*>(voxels.data()),
                                      voxels.size() / sizeof(float)});
    write_seconds_ += watch.seconds();
  };
  if (!output_.order) return deliver();
  const Range slices{first_slice, static_cast<int>(voxels.size() / target_.slice_bytes())};
  output_.order->submit(slices, voxels.size(), deliver);
}

void FdkProducer::finish() {
  if (pipeline_) slabs::without_retry([&] { pipeline_->finish(); });
}

void FdkProducer::abandon(const std::exception_ptr& reason) {
  if (output_.order) output_.order->abandon(reason);
}

StageSeconds FdkProducer::stages() {
  StageSeconds stages = pipeline_ ? pipeline_->stages() : StageSeconds{};
  stages.write = write_seconds_;
  return stages;
}

}  // namespace conecl::ct
