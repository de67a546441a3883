#include "bench/fdk/whole_job.hpp"

#include <algorithm>
#include <conecl/image_io.hpp>
#include <conecl/scan.hpp>
#include <fstream>

#include "host/base/fail.hpp"
#include "host/base/stopwatch.hpp"
#include "host/files/scratch_folder.hpp"
#include "host/threads/parallel.hpp"

namespace conecl::bench {
namespace {

template <typename Run>
WholeJob::Timing median_run(int repeats, const Run& run) {
  std::vector<FdkReport> reports(repeats + 1);
  for (FdkReport& report : reports) report = run();
  std::sort(reports.begin() + 1, reports.end(),
            [](const FdkReport& a, const FdkReport& b) { return a.seconds < b.seconds; });
  return {reports[1 + repeats / 2], reports[0].seconds};
}

void write_vectors(const std::filesystem::path& path, const Geometry& geometry) {
  std::ofstream file(path);
  for (const auto& [source, centre, column_step, row_step] : geometry.views) {
    for (const Vec3& v : {source, centre, column_step, row_step}) {
      file << fmt::format("{} {} {} ", v.x, v.y, v.z);
    }
    file << '\n';
  }
  if (!file.flush()) fail("cannot write {}", path.string());
}

}  // namespace

Phantom bench_phantom() {
  return {{{}, {80, 96, 88}, 0.02},
          {{30, 20, 0}, {20, 40, 30}, 0.008, -18},
          {{-30, 30, 5}, {25, 20, 25}, -0.006}};
}

WholeJob::WholeJob(Geometry geometry, int size, Phantom phantom)
    : phantom_(std::move(phantom)),
      geometry_(std::move(geometry)),
      grid_(diagnostics::cube(size)),
      shape_{static_cast<int>(geometry_.views.size()), geometry_.columns, geometry_.rows},
      projections_(PixelType::float32, shape_.view_pixels() * shape_.views),
      volume_(PixelType::float32, grid_.voxels()) {
  const auto source = project(phantom_, geometry_);
  const std::size_t view_bytes = shape_.row_bytes() * shape_.rows;
  parallel_for(shape_.views, [&](std::size_t view) {
    source->read(view, {0, shape_.rows},
                 projections_.bytes().subspan(view * view_bytes, view_bytes));
  });
}

WholeJob::Timing WholeJob::in_memory(const Device& device, const FdkOptions& options, int repeats,
                                     bool fresh_output) {
  const MemorySource source(projections_.bytes(), shape_);
  return median_run(repeats, [&] {
    if (fresh_output) volume_ = {};
    const Stopwatch watch;
    if (fresh_output) volume_ = Pixels(PixelType::float32, grid_.voxels());
    MemorySink sink(volume_.as<float>());
    FdkReport report = fdk(device, source, geometry_, grid_, sink, options);
    report.seconds = watch.seconds();
    return report;
  });
}

WholeJob::Timing WholeJob::on_disk(const Device& device, const FdkOptions& options, int repeats,
                                   const std::filesystem::path& folder,
                                   const Observer& observer) const {
  const ScratchFolder scratch(folder);
  parallel_for(shape_.views, [&](std::size_t view) {
    Image image{shape_.columns, shape_.rows, Pixels(PixelType::float32, shape_.view_pixels())};
    const MemorySource source(projections_.bytes(), shape_);
    source.read(view, {0, shape_.rows}, image.pixels.bytes());
    write_image(scratch / fmt::format("view_{:05}.tif", view), image);
  });
  const ScanSettings settings{
      .files = scratch / "view_*.tif", .vectors = scratch / "views.txt", .fdk = options};
  write_vectors(settings.vectors, geometry_);
  return median_run(repeats, [&] {
    std::filesystem::remove(scratch / "volume.mha");
    const Stopwatch watch;
    const Scan scan = open_scan(settings);
    FdkReport report = fdk(device, *scan.projections, scan.geometry, grid_,
                           *open_volume_writer(scratch / "volume.mha"), scan.options,
                           {.on_progress = observer.on_progress});
    report.seconds = watch.seconds();
    return report;
  });
}

double WholeJob::error(double gain) const {
  const int size = grid_.size[0];
  const double margin = std::max(2.0, 2 * grid_.spacing.x);
  const std::span middle = volume_.as<float>().subspan(size / 2 * grid_.slice_voxels());
  double error_squares = 0;
  double true_squares = 0;
  for (int y = 0; y < size; y += 3) {
    for (int x = 0; x < size; x += 3) {
      const Vec3 point = grid_.position({1.0 * x, 1.0 * y, std::floor(size / 2.0)});
      const double truth = attenuation_at(phantom_, point);
      bool flat = truth > 0;
      for (const Vec3& step : {Vec3{1, 1, 0}, Vec3{1, -1, 0}, Vec3{-1, 1, 0}, Vec3{-1, -1, 0}}) {
        flat = flat && attenuation_at(phantom_, point + margin * step) == truth;
      }
      if (!flat) continue;
      error_squares += std::pow(middle[y * size + x] / gain - truth, 2);
      true_squares += truth * truth;
    }
  }
  return std::sqrt(error_squares / true_squares);
}

}  // namespace conecl::bench
