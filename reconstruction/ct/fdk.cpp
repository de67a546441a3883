

#include <conecl/fdk.hpp>

#include "host/fail.hpp"
#include "host/stopwatch.hpp"
#include "reconstruction/ct/fdk_run.hpp"
#include "reconstruction/ct/line_integrals.hpp"
#include "reconstruction/ct/ramp_filter.hpp"
#include "reconstruction/ct/slab_outlet.hpp"
#include "reconstruction/ct/survey.hpp"

namespace conecl {
namespace {

// Keeps the host two launches ahead of the device: enough to leave it no gap, and near enough for
// progress to be true and cancelling to be quick.
class Pacer {
 public:
  Pacer(double total_work, const Observer& observer)
      : total_work_(total_work), observer_(observer) {}

  void queued(const cl::Event& event, double work) {
    queued_work_ += work;
    running_.emplace_back(event, queued_work_);
    wait_until(2);
  }

  void wait_until(std::size_t still_running) {
    for (; running_.size() > still_running; running_.pop_front()) {
      wait_for(running_.front().first);
      observer_.progress(running_.front().second / total_work_);
    }
  }

 private:
  double total_work_;
  const Observer& observer_;
  double queued_work_ = 0;
  std::deque<std::pair<cl::Event, double>> running_;
};

class Pipeline {
 public:
  Pipeline(Runtime& runtime, const FdkJob& job, VolumeSink* sink, const SlabTap& tap,
           const Observer& observer)
      : runtime_(runtime),
        job_(job),
        tap_(tap),
        observer_(observer),
        drain_(runtime),
        line_integrals_(runtime, *job.scan.source, job.scan.preparation, clock_),
        filter_(runtime, job.plan.filter, job.weights, job.scan.geometry.columns, job.window,
                job.cutoff, clock_),
        outlet_(runtime, job.grid, sink, job.plan.slab_buffers, job.plan.download_slices),
        pacer_(static_cast<double>(job.slices.count) * job.geometry.views.size(), observer) {}

  FdkReport run() {
    for (const Pass& pass : job_.plan.passes) run_pass(pass);
    outlet_.finish(clock_);
    FdkReport report = job_.report;
    const Repairs repairs = line_integrals_.repairs();
    repairs.report(observer_);
    report.repaired_pixels = repairs.total();
    report.stages = clock_.totals();
    return report;
  }

 private:
  // The first slab takes each batch as soon as it is filtered; the others find them all ready.
  void run_pass(const Pass& pass) {
    const Plan& plan = job_.plan;
    Backprojector backprojector(runtime_, plan.kernel, job_.geometry, pass.rows, clock_);
    std::vector<ViewBatch> batches = make_batches(backprojector);
    DeviceSlab slab = outlet_.open(pass.slabs.front(), job_.start);
    cl::Event computed;
    const auto add = [&](const ViewBatch& batch) {
      computed = backprojector.add(batch, slab);
      pacer_.queued(computed, static_cast<double>(batch.count) * slab.slices.count);
    };

    const auto consume = [&](const cl::Buffer& images, Range views) {
      const int index = views.first / plan.kernel.settings.batch;
      const int place = views.first % plan.kernel.settings.batch;
      ViewBatch& batch = batches[index];
      if (place == 0) {
        const bool needs_own = index == 0 || pass.slabs.size() > 1;
        batch.views = needs_own ? backprojector.make_views(batch.count) : batches.front().views;
      }
      filter_(images, views, pass.rows, {batch.views, backprojector.layout(), place});
      if (place + views.count == batch.count) add(batch);
    };
    line_integrals_.stream({pass.rows, plan.group, plan.upload_depth}, consume);
    deliver(slab, computed);

    for (const Range& slices : std::span(pass.slabs).subspan(1)) {
      slab = outlet_.open(slices, job_.start);
      for (const ViewBatch& batch : batches) add(batch);
      deliver(slab, computed);
    }
    // The next pass may allocate only once this one's views are free.
    pacer_.wait_until(0);
  }

  void deliver(const DeviceSlab& slab, const cl::Event& computed) {
    outlet_.send(slab, computed);
    if (tap_) tap_(slab.voxels, slab.slices);
  }

  std::vector<ViewBatch> make_batches(const Backprojector& backprojector) const {
    std::vector<ViewBatch> batches;
    for (std::span rest(job_.geometry.views); !rest.empty();) {
      const int count = std::min<int>(job_.plan.kernel.settings.batch, rest.size());
      batches.push_back(
          {.matrices = backprojector.upload_matrices(rest.first(count)), .count = count});
      rest = rest.subspan(count);
    }
    return batches;
  }

  Runtime& runtime_;
  const FdkJob& job_;
  const SlabTap& tap_;
  const Observer& observer_;
  DrainOnExit drain_;
  StageClock clock_;
  LineIntegrals line_integrals_;
  RampFilter filter_;
  SlabOutlet outlet_;
  Pacer pacer_;
};

}  // namespace

FdkReport run_fdk_job(const Device& device, FdkJob job, VolumeSink* sink, const SlabTap& tap,
                      const Observer& observer) {
  if (sink != nullptr) sink->begin(job.grid);
  survey(device.runtime(), job.scan, job.plan.group, observer);
  observer.progress(0);
  const FdkReport report = Pipeline(device.runtime(), job, sink, tap, observer).run();
  if (sink != nullptr) sink->finish();
  return report;
}

FdkReport fdk(const Device& device, const ProjectionSource& projections, const Geometry& geometry,
              const Grid& grid, VolumeSink& sink, const FdkOptions& options,
              const Observer& observer) {
  const Stopwatch watch;
  FdkReport report = run_fdk_job(
      device, make_fdk_job(device.info(), projections, geometry, grid, options, observer), &sink,
      {}, observer);
  report.seconds = watch.seconds();
  return report;
}

Volume fdk(const Device& device, const ProjectionSource& projections, const Geometry& geometry,
           const Grid& grid, const FdkOptions& options, const Observer& observer) {
  validate(grid);
  if (options.slices) fail("a range of slices needs a sink to go to");
  Volume volume{grid, Pixels(PixelType::float32, grid.voxels())};
  MemorySink sink(volume.voxels.as<float>());
  fdk(device, projections, geometry, grid, sink, options, observer);
  return volume;
}

}  // namespace conecl
