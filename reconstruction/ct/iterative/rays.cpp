#include "reconstruction/ct/iterative/rays.hpp"

#include <numeric>

#include "host/base/ranges.hpp"
#include "host/memory/host_array.hpp"
#include "host/threads/heartbeat.hpp"
#include "reconstruction/ct/fdk/fdk_executor.hpp"
#include "reconstruction/ct/geometry/helix.hpp"
#include "reconstruction/ct/preprocess/line_integrals.hpp"

namespace conecl::ct {
namespace {

// Some views, with their first and last rows repeated. FDK then carries the ends of a long object
// on into the voxels that only some views see.
class TallerViews final : public ProjectionSource {
 public:
  TallerViews(const Rays& rays, const std::vector<int>& views, int more_rows)
      : rays_(rays), views_(views), more_rows_(more_rows) {}

  StackShape shape() const override {
    const Geometry& geometry = rays_.domain.geometry;
    return {static_cast<int>(views_.size()), geometry.columns, geometry.rows + 2 * more_rows_};
  }
  void read(int view, Range rows, std::span<std::byte> out) const override {
    const Geometry& geometry = rays_.domain.geometry;
    auto next = out.begin();
    for (int row = rows.first; row < rows.end(); ++row) {
      const std::size_t own = std::clamp(row - more_rows_, 0, geometry.rows - 1);
      const auto values =
          rays_.view(views_[view]).subspan(own * geometry.columns, geometry.columns);
      next = std::ranges::copy(std::as_bytes(values), next).out;
    }
  }

 private:
  const Rays& rays_;
  const std::vector<int>& views_;
  int more_rows_;
};

}  // namespace

std::vector<int> all_views(std::size_t count) {
  std::vector<int> views(count);
  std::iota(views.begin(), views.end(), 0);
  return views;
}

Rays read_rays(Runtime& runtime, const PreparedScan& scan, Domain domain,
               const Observer& observer) {
  Rays rays{std::move(domain)};
  const std::vector<int>& wanted = rays.domain.views;
  const std::size_t pixels = rays.domain.view_pixels();
  const Range views{wanted.front(), wanted.back() + 1 - wanted.front()};
  ocl::extend(rays.values, pixels * views.count);

  const ocl::DrainOnExit drain(runtime);
  slabs::StageClock clock;
  LineIntegrals line_integrals(runtime, *scan.source, scan.preparation, clock);
  const auto group = static_cast<int>(
      std::clamp<std::size_t>((4 << 20) / scan.source->shape().view_pixels(), 1, 16));
  line_integrals.stream(
      {.rows = rays.domain.rows, .group = group, .takes_profiles = true, .views = views},
      [&](const cl::Buffer& images, Range some) {
        heartbeat();
        const std::span room =
            std::span(rays.values)
                .subspan(pixels * (some.first - views.first), pixels * some.count);
        ocl::download_into(runtime, images, ocl::compute_after(runtime, {}),
                           std::as_writable_bytes(room));
      });
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    if (const std::size_t from = wanted[i] - views.first; from != i)
      std::ranges::copy(rays.view(from), &rays.values[i * pixels]);
  }
  rays.values.resize(pixels * wanted.size());

  const Repairs repairs = line_integrals.repairs();
  ViewProfiles profiles = line_integrals.profiles();
  if (views.count < scan.source->shape().views) profiles.restrict_to(views);
  repairs.report(*scan.source, observer);
  profiles.report(*scan.source, scan.places, repairs.blank_views(), observer);
  rays.repaired_pixels = repairs.total();
  return rays;
}

std::optional<Rays> part_of(const Rays& whole, Domain domain) {
  const Domain& outer = whole.domain;
  if (overlap(outer.rows, domain.rows) != domain.rows ||
      !std::ranges::includes(outer.views, domain.views))
    return std::nullopt;
  Rays part{std::move(domain)};
  for (const int view : part.domain.views) {
    const std::size_t index = std::ranges::lower_bound(outer.views, view) - outer.views.begin();
    const std::size_t row = index * outer.rows.count + part.domain.rows.first - outer.rows.first;
    const auto append = [&](const auto& from, auto& to) {
      if (from.empty()) return;
      std::copy_n(&from[row * outer.geometry.columns], part.domain.view_pixels(),
                  std::back_inserter(to));
    };
    append(whole.values, part.values);
    append(whole.through_metal, part.through_metal);
  }
  return part;
}

std::optional<FdkJob> try_fdk_job(const ProjectionSource& projections, const Geometry& geometry,
                                  const Grid& grid, const FdkOptions& options,
                                  std::string& refusal) try {
  const Observer deaf{.on_progress = [](double /*share*/) {}};
  const Heartbeat uncancellable(deaf);  // So that no Ctrl-C is taken for a refusal.
  return make_fdk_job(projections, geometry, grid, options, {});
} catch (const Error& error) {
  refusal = error.what();
  return std::nullopt;
}

std::vector<float> backproject_filtered(std::span<const Device> devices, const Rays& rays,
                                        const std::vector<int>& views, const Grid& grid,
                                        const FdkOptions& options, const Observer& observer,
                                        std::string* refusal) {
  const Geometry& all = rays.domain.geometry;
  const bool is_extended = grid != rays.domain.wanted && !is_helical(all);
  const TallerViews source(rays, views, is_extended ? all.rows / 2 + 8 : 0);
  Geometry geometry{all.columns, source.shape().rows, {}, all.beam, all.detector};
  for (const int view : views) geometry.views.push_back(all.views[view]);
  const FdkOptions plain{.normalisation = {.kind = ProjectionKind::line_integral},
                         .weighting = options.weighting,
                         .window = options.window,
                         .cutoff = options.cutoff,
                         .kernel = options.kernel,
                         .memory = options.memory};
  std::optional<FdkJob> job = refusal == nullptr
                                  ? make_fdk_job(source, geometry, grid, plain, {})
                                  : try_fdk_job(source, geometry, grid, plain, *refusal);
  return job ? run_quietly(devices, std::move(*job), observer) : std::vector<float>();
}

std::vector<float> run_quietly(std::span<const Device> devices, FdkJob job,
                               const Observer& observer) {
  std::vector<float> voxels;
  ocl::extend(voxels, job.grid.voxels());
  MemorySink sink(voxels);
  const Observer beating{.on_progress = [&](double /*share*/) { observer.progress(0); }};
  FdkExecutor(devices, std::move(job), {}, &sink, beating).sweep({}, beating);
  return voxels;
}

}  // namespace conecl::ct
