#include "engine/jobs/reconstruct/on_ranks.hpp"

#include "engine/jobs/cluster/rank_leader.hpp"
#include "engine/jobs/cluster/rank_worker.hpp"
#include "engine/jobs/reconstruct/fingerprint.hpp"
#include "host/base/fail.hpp"
#include "host/base/vocabulary.hpp"

namespace conecl::jobs {

pipelines::Report reconstruct_on_ranks(RankLeader& leader, const Device& device, OpenedJob& opened,
                                       const Unfinished& volume, const Observer& observer) try {
  const ScanSettings& settings = opened.job.settings;
  leader.start({volume.draft.share(), settings.centre_offset_px, settings.roll_deg,
                digest_of_settings(fingerprint_of(opened))},
               volume.missing);
  const Observer of_all_ranks{observer.on_note, observer.on_warning,
                              [&](double) { leader.report_to(observer); }};
  pipelines::Report report = pipelines::reconstruct_chunks(
      device, opened.problem, volume.sink, [&](int most) { return leader.next(most); },
      of_all_ranks);
  for (const RankTally& other : leader.wait(observer)) {
    pipelines::add_counts(
        report,
        {.passes = other.passes, .slabs = other.slabs, .repaired_pixels = other.repaired_pixels});
    opened.encoder.count(other.slices * opened.problem.grid.slice_voxels(), other.clipped_voxels);
  }
  return report;
} catch (const Error&) {
  leader.stop();  // The others save their slices before the draft's are counted.
  throw;
}

void reconstruct_share(const Device& device, ReconstructJob job, RankWorker& worker) {
  const RankOrders orders = worker.await_orders();
  // Another device might align a last digit differently, so rank 0 does it for all.
  ScanSettings& settings = job.settings;
  settings.centre_offset_px = orders.centre_offset_px;
  settings.roll_deg = orders.roll_deg;
  settings.find_centre_offset = settings.find_roll = false;
  Scan scan = open_scan(settings, worker.observer());
  OpenedJob opened(std::move(job), std::move(scan));
  if (digest_of_settings(fingerprint_of(opened)) != orders.settings_digest) {
    fail(
        "its settings or paths differ from those of rank 0. Give all ranks the same command, or "
        "{} if each has a job of its own",
        vocabulary.option("no_mpi"));
  }
  opened.problem.options.scratch = orders.draft;
  io::VolumeDraft draft(opened.target, orders.draft);
  DraftSink sink(draft, opened);
  int made = 0;
  const auto next = [&](int most) {
    const Range chunk = worker.next(most);
    made += chunk.count;
    return chunk;
  };
  const pipelines::Report report =
      pipelines::reconstruct_chunks(device, opened.problem, sink, next, worker.observer());
  draft.save();
  worker.done({made, report.passes, report.slabs, report.repaired_pixels, opened.encoder.clipped()},
              device.info());
}

}  // namespace conecl::jobs
