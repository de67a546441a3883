#include "reconstruction/ct/iterative/workspace.hpp"

#include <numbers>
#include <numeric>

#include "host/base/ranges.hpp"
#include "host/base/vocabulary.hpp"
#include "host/memory/host_array.hpp"
#include "host/threads/parallel.hpp"
#include "reconstruction/ct/preprocess/repairs.hpp"

namespace conecl::ct {
namespace {

Geometry in_voxels(Geometry geometry, double unit) {
  for (View& view : geometry.views) {
    for (Vec3* length : {&view.source, &view.detector_centre, &view.column_step, &view.row_step})
      *length = (1 / unit) * *length;
  }
  return geometry;
}

Grid in_voxels(Grid grid, double unit) {
  grid.origin = (1 / unit) * grid.origin;
  grid.spacing = (1 / unit) * grid.spacing;
  return grid;
}

// Every nth view, in an order by the golden ratio, so that each subset looks from new directions.
std::vector<std::vector<int>> interleaved(const std::vector<int>& views, int count) {
  std::vector<int> turns = all_views(count);
  std::ranges::stable_sort(turns, {}, [](int i) { return std::fmod(i * std::numbers::phi, 1.0); });
  std::vector<std::vector<int>> subsets(count);
  for (std::size_t i = 0; i < views.size(); ++i) subsets[turns[i % count]].push_back(views[i]);
  return subsets;
}

}  // namespace

Workspace::Workspace(std::span<const Device> devices, const Domain& domain, const SolverPlan& plan,
                     std::optional<Method> method, const Observer& observer)
    : domain_(domain),
      pair_(plan.holder ? devices.subspan(*plan.holder, 1) : devices,
            in_voxels(domain.geometry, domain.unit()), in_voxels(domain.grid, domain.unit()),
            {plan.projector}, observer),
      space_(devices[plan.holder.value_or(0)].runtime(), plan.holder ? 0 : plan.parts),
      system_(pair_, space_) {
  Runtime& runtime = devices[plan.holder.value_or(0)].runtime();
  if (method) ocl::require(runtime, least_squares_answer(runtime));
  if (method == Method::tv) ocl::require(runtime, variation_answer(runtime));
}

Workspace::Run Workspace::begin(const SolverSettings& settings, Rays rays,
                                const std::vector<int>& views, const RayWeights& weights,
                                const RayDensity& density, std::vector<float> start) {
  const bool is_cgls = settings.method == Method::cgls;
  const std::size_t pixels = domain_.view_pixels(), columns = domain_.geometry.columns;
  std::vector<Subset> subsets;
  std::vector<double> squares(domain_.views.size());
  for (const std::vector<int>& some :
       interleaved(views, std::min(settings.subsets, static_cast<int>(views.size())))) {
    const bool is_all = some.size() == domain_.views.size();
    const std::size_t each = is_cgls ? columns : pixels;
    std::vector<float> measured, trust;
    ocl::extend(measured, is_all ? 0 : pixels * some.size());
    ocl::extend(trust, each * some.size());
    parallel_for(some.size(), [&](std::size_t i) {
      const std::span values = rays.view(some[i]);
      const std::span own = std::span(trust).subspan(i * each, each);
      if (!is_all) std::ranges::copy(values, &measured[i * pixels]);
      if (is_cgls) {
        std::ranges::copy(weights.taper(domain_, some[i]), own.begin());
      } else {
        weights.of_view(rays, some[i], own);
      }
      // As the solver sums its misfit.
      const bool is_weighted = is_cgls || settings.method == Method::tv;
      double sum = 0;
      for (std::size_t row = 0; row < pixels; row += columns) {
        for (std::size_t x = 0; x < columns; ++x)
          sum += (is_weighted ? own[(is_cgls ? 0 : row) + x] : 1.0) * values[row + x] *
                 values[row + x];
      }
      squares[some[i]] = sum;
    });
    const std::array size = system_.size_of(some);
    subsets.push_back({some, space_.from(size, std::move(is_all ? rays.values : measured)),
                       space_.from({size[0], is_cgls ? 1 : size[1], size[2]}, std::move(trust))});
  }
  rays = {};

  Vector volume = start.empty() ? space_.zeros(domain_.grid.size) : volume_from(std::move(start));
  Run run{.square = std::reduce(squares.begin(), squares.end())};
  if (is_cgls) {
    run.solver = make_cgls(system_, std::move(subsets.front()), std::move(volume));
  } else if (settings.method == Method::tv) {
    const double used = 1.0 * views.size() / domain_.views.size();
    run.solver = make_tv(system_, std::move(subsets), std::move(volume),
                         settings.penalty * std::sqrt(used * density.per_area) * domain_.unit());
  } else {
    run.solver = make_sart(system_, std::move(subsets), std::move(volume));
  }
  return run;
}

Vector Workspace::volume_from(std::vector<float> voxels) const {
  const auto unit = static_cast<float>(domain_.unit());
  for (float& voxel : voxels) voxel *= unit;
  return space_.from(domain_.grid.size, std::move(voxels));
}

std::vector<float> Workspace::wanted_of(const Vector& volume) const {
  std::vector<float> wanted;
  ocl::extend(wanted, domain_.wanted.voxels());
  const auto gain = static_cast<float>(1 / domain_.unit());
  space_.read(volume, {domain_.first[2], domain_.wanted.size[2]},
              [&](Range slices, std::span<const float> voxels) {
                const std::size_t skipped = volume.plane_values() * slices.first;
                for_wanted_rows(domain_, slices, [&](std::size_t from, std::size_t to, int count) {
                  for (int x = 0; x < count; ++x)
                    wanted[to + x] = gain * voxels[from - skipped + x];
                });
              });
  return wanted;
}

std::vector<float> Workspace::project(const Vector& volume, std::span<const int> views) {
  Vector images = space_.zeros(system_.size_of(views));
  system_.forward(volume, images, views);
  return space_.is_on_device() ? space_.values_of(images) : std::move(images.on_host);
}

void for_wanted_rows(const Domain& domain, Range slices,
                     const std::function<void(std::size_t, std::size_t, int)>& copy) {
  const auto &size = domain.wanted.size, &first = domain.first;
  slices = overlap(slices, {first[2], size[2]});
  parallel_for(slices.count, [&](std::size_t i) {
    const std::size_t z = slices.first + i;
    for (int y = 0; y < size[1]; ++y) {
      copy((z * domain.grid.size[1] + first[1] + y) * domain.grid.size[0] + first[0],
           ((z - first[2]) * size[1] + y) * size[0], size[0]);
    }
  });
}

double Watchdog::pass(const Workspace::Run& run, Method method, int number) {
  const double misfit = run.solver->iterate();
  const double residual = std::sqrt(misfit / (run.square > 0 ? run.square : 1));
  if (first_ == 0) first_ = std::max(residual, 1.0);
  if (!std::isfinite(residual) || !std::isfinite(run.square)) {
    throw UnusableScan(fmt::format(
        "{} met values that are not finite in iteration {}, so it gives no volume. The line "
        "integrals, or the first guess, are far too large",
        to_string(method), number));
  }
  if (residual > 10 * first_) {
    throw UnusableScan(
        fmt::format("{} diverges, with a residual of {:.3g} in iteration {}, so it gives no "
                    "volume. Try fewer {}",
                    to_string(method), residual, number, vocabulary.option("subsets")));
  }
  return residual;
}

}  // namespace conecl::ct
