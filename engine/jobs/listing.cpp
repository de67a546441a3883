#include "engine/jobs/listing.hpp"

namespace conecl::jobs {
namespace {

Json xyz(const Vec3& v) { return {v.x, v.y, v.z}; }

template <typename Holder, typename Field>
Json member_or_null(const Holder* holder, Field Holder::*field) {
  return holder ? Json(*holder.*field) : Json();
}

}  // namespace

Json listing(const DeviceInfo& device) {
  return {{"index", device.index},
          {"name", device.name},
          {"platform", device.platform},
          {"vendor", device.vendor},
          {"driver", device.driver},
          {"opencl_version", device.opencl_version},
          {"type", to_string(device.type)},
          {"discrete", device.discrete},
          {"compute_units", device.compute_units},
          {"float_lanes", device.float_lanes},
          {"max_group_size", device.max_group_size},
          {"memory", device.memory},
          {"max_buffer", device.max_buffer},
          {"local_memory", device.local_memory},
          {"images", device.images},
          {"max_image_side", device.max_image_side},
          {"opencl_c_version", device.opencl_c_version},
          {"embedded_profile", device.embedded_profile}};
}

Json listing(const Grid& grid) {
  return {{"size", grid.size},
          {"voxel", xyz(grid.spacing)},
          {"origin", xyz(grid.origin)},
          {"axes", {xyz(grid.axes[0]), xyz(grid.axes[1]), xyz(grid.axes[2])}}};
}

Json listing(const VolumeInfo& volume) {
  Json all{{"kind", "volume"}};
  all.update(listing(volume.grid));
  if (!volume.has_spacing) all["voxel"] = nullptr;
  // The same file can be a stack of projections, so it has a scan's keys too.
  all.update({{"pixel_type", to_string(volume.type)},
              {"views", volume.grid.size[2]},
              {"columns", volume.grid.size[0]},
              {"rows", volume.grid.size[1]}});
  return all;
}

Json listing(const ScanDescription& scan) {
  return {{"kind", "scan"},
          {"views", or_null(scan.views)},
          {"columns", or_null(scan.columns)},
          {"rows", or_null(scan.rows)},
          {"beam", to_string(scan.beam)},
          {"detector", to_string(scan.detector)},
          {"source_to_axis", or_null(scan.source_to_axis)},
          {"source_to_detector", or_null(scan.source_to_detector)},
          {"pixel", or_null(scan.pixel)},
          {"arc", or_null(scan.arc)},
          {"feed_per_turn", or_null(scan.feed_per_turn)},
          {"elevation_deg", or_null(scan.elevation_deg)},
          {"axis_offset", or_null(scan.axis_offset)},
          {"pixel_type", scan.pixel_type ? Json(to_string(*scan.pixel_type)) : Json()},
          {"images_found", scan.images_found}};
}

Json listing(const Alignment& alignment) {
  return {{"centre_offset_px", alignment.centre_offset_px},
          {"centre_offset_uncertainty_px", alignment.centre_offset_uncertainty_px},
          {"roll_deg", alignment.roll_deg},
          {"roll_uncertainty_deg", alignment.roll_uncertainty_deg},
          {"opposite_direction_fits_better", alignment.opposite_direction_fits_better}};
}

Json listing(const FdkReport& report) {
  const SolverReport& solver = report.solver;
  return {{"method", to_string(solver.method)},
          {"iterations", or_null(solver.iterations)},
          {"subsets", or_null(solver.subsets)},
          {"penalty", or_null(solver.penalty)},
          {"residual", or_null(solver.residual)},
          {"metal_threshold", or_null(solver.metal_threshold)},
          {"resumed_iterations", solver.resumed_iterations},
          {"iteration_seconds", solver.iteration_seconds},
          {"kernel", to_string(report.kernel)},
          {"slabs", report.slabs},
          {"passes", report.passes},
          {"batch", report.batch},
          {"memory", report.memory},
          {"air", or_null(report.air)},
          {"repaired_pixels", report.repaired_pixels},
          {"seconds", report.seconds}};
}

Json listing(const StageSeconds& stages) {
  return {
      {"read", stages.read},     {"upload", stages.upload},           {"prepare", stages.prepare},
      {"filter", stages.filter}, {"backproject", stages.backproject}, {"download", stages.download},
      {"write", stages.write}};
}

Json listing(const MeshMeasures& measures) {
  return {{"closed", measures.closed},
          {"area", measures.area},
          {"volume", measures.closed ? Json(measures.volume) : Json()},
          {"zero_area_triangles", measures.zero_area_triangles}};
}

Json listing(const MeshJob& job, const MeshResult& result) {
  Json all{{"vertices", result.vertices},
           {"triangles", result.triangles},
           {"level", result.surface.level}};
  all.update(listing(result.measures));
  all.update({{"nan_voxels", result.surface.nan_voxels},
              {"removed_components", or_null(result.removed_components)},
              {"simplify_error", or_null(result.simplify_error)},
              {"slabs", result.surface.slabs},
              {"output", or_null(job.output)}});
  return all;
}

Json listing(const std::vector<Measurement>& measurements) {
  Json all = Json::array();
  for (const Measurement& measurement : measurements) {
    Json entry{{"step", measurement.step}};
    for (const Statistics& s : measurement.statistics) {
      entry["statistics"].push_back({{"count", s.count},
                                     {"not_finite", s.not_finite},
                                     {"minimum", s.minimum},
                                     {"maximum", s.maximum},
                                     {"mean", s.mean},
                                     {"deviation", s.deviation}});
    }
    for (const Histogram& h : measurement.histograms) {
      entry["histograms"].push_back(
          {{"low", h.low}, {"high", h.high}, {"counts", h.counts}, {"outside", h.outside}});
    }
    all.push_back(entry);
  }
  return all;
}

Json listing(const FrameReport& report) {
  return {{"frames", report.frames},
          {"seconds", report.seconds},
          {"frames_per_second", report.frames_per_second()},
          {"median_latency", report.median_latency},
          {"p99_latency", report.p99_latency},
          {"read_seconds", report.read_seconds},
          {"upload_seconds", report.upload_seconds},
          {"compute_seconds", report.compute_seconds},
          {"download_seconds", report.download_seconds},
          {"write_seconds", report.write_seconds}};
}

Json listing(const Comparison* comparison) {
  const auto* points = comparison && comparison->keypoints ? &*comparison->keypoints : nullptr;
  const Shift* shift = points && points->shift ? &*points->shift : nullptr;
  return {{"bhattacharyya", member_or_null(comparison, &Comparison::bhattacharyya)},
          {"matched_share", member_or_null(points, &KeypointComparison::matched_share)},
          {"accepted", comparison && comparison->accepted},
          {"matched", member_or_null(points, &KeypointComparison::matched)},
          {"reference_keypoints", member_or_null(points, &KeypointComparison::reference_keypoints)},
          {"candidate_keypoints", member_or_null(points, &KeypointComparison::candidate_keypoints)},
          {"shift_px", shift ? Json{shift->x, shift->y} : Json()},
          {"shift_error_px", member_or_null(shift, &Shift::error)},
          {"shift_agreeing", member_or_null(shift, &Shift::agreeing)},
          {"outside_share", member_or_null(comparison, &Comparison::outside_share)}};
}

}  // namespace conecl::jobs
