#include "engine/jobs/reconstruct_job.hpp"

#include "engine/jobs/aligned_scan.hpp"
#include "engine/jobs/describe.hpp"
#include "engine/jobs/output_guard.hpp"
#include "engine/jobs/record.hpp"
#include "host/atomic_file.hpp"
#include "reconstruction/surface/fdk_surface.hpp"

namespace conecl {

ReconstructResult reconstruct(const Device& device, ReconstructJob job, const Observer& observer) {
  ScanSettings& settings = job.settings;
  // The writer comes first, so that a wrong name is found before any work is done.
  std::unique_ptr<VolumeSink> writer;
  if (!job.output.empty()) writer = open_volume_writer(job.output, settings.output, observer);
  if (job.mesh) check_output(*job.mesh, {});
  const std::filesystem::path recorded = writer || !job.mesh ? job.output : job.mesh->output;
  if (!recorded.empty()) require_writable(record_path(recorded));
  Scan scan = open_aligned_scan(device, settings, observer);
  scan.input_files.push_back(job.scan_file);
  if (writer) refuse_overwriting(files_replaced_by(job.output), scan.input_files);
  if (job.mesh) check_output(*job.mesh, scan.input_files);

  ReconstructResult result{make_grid(scan.geometry, settings.volume, scan.options)};
  observer.note("scan: " + describe_geometry(scan));
  observer.note(
      "volume: " + describe_grid(result.grid) +
      (settings.volume.size && settings.volume.voxel ? "" : ", sized from the field of view"));
  observer.note("filter: " + describe_filter(scan.options));
  if (job.dry_run) {
    if (writer)
      require_free_space(job.output, result.grid.voxels() * bytes_per_pixel(settings.output.type));
    const std::span infos(&device.info(), 1);
    result.report = job.mesh ? plan_fdk_surface(infos, *scan.projections, scan.geometry,
                                                result.grid, scan.options, observer)
                             : plan_fdk(infos, *scan.projections, scan.geometry, result.grid,
                                        scan.options, observer);
    return result;
  }
  if (job.mesh) {
    auto [report, surface] =
        fdk_surface({&device, 1}, *scan.projections, scan.geometry, result.grid, writer.get(),
                    scan.options, job.mesh->surface, observer);
    result.report = report;
    result.mesh = finish_mesh(device, std::move(surface), *job.mesh, observer);
  } else {
    result.report =
        fdk(device, *scan.projections, scan.geometry, result.grid, *writer, scan.options, observer);
  }
  if (!recorded.empty())
    result.record = write_record(recorded, settings, result.grid, result.report, device.info());
  return result;
}

}  // namespace conecl
