#include <algorithm>

#include "host/base/ranges.hpp"
#include "host/opencl/pacer.hpp"
#include "reconstruction/filters/registry.hpp"
#include "reconstruction/filters/value_types.hpp"

namespace conecl::filters {
namespace {

struct Variation {
  double weight = 0;
  std::array<double, 3> spacing{};
  int iterations = 0;

  // Relative to the finest axis, so that the spacing may be in any unit.
  std::array<double, 3> slopes(bool is_3d) const {
    const double finest = *std::min_element(spacing.begin(), spacing.end() - (is_3d ? 0 : 1));
    return {finest / spacing[0], finest / spacing[1], is_3d ? finest / spacing[2] : 0};
  }
};

// Matches Sweep in filters/total_variation.cl.
struct VariationSweep {
  cl_int columns, rows, slices, first_slice;
  std::array<cl_float, 3> slopes;
  cl_float weight, rate, share;
};

class VariationLauncher {
 public:
  VariationLauncher(const StepSetup& setup, const Variation& variation)
      : runtime_(setup.runtime),
        scratch_(setup.scratch),
        iterations_(variation.iterations),
        is_3d_(setup.is_3d),
        group_(runtime_.info().type == DeviceType::cpu ? 1 : setup.row_group()),
        start_(kernel(setup, "start_variation")),
        update_flux_(kernel(setup, "update_flux")),
        update_values_(kernel(setup, "update_values")),
        sweep_{.columns = static_cast<cl_int>(setup.input.row_values()),
               .rows = setup.input.rows,
               .weight = static_cast<cl_float>(variation.weight)} {
    std::ranges::copy(variation.slopes(is_3d_), sweep_.slopes.begin());
    for (const double slope : sweep_.slopes) gradient_norm_ += 4 * slope * slope;
  }

  cl::Event operator()(const DeviceSlices& source, const DeviceSlices& target) {
    const Range whole{0, source.slices.count};
    const Range wanted{target.slices.first - source.slices.first, target.slices.count};
    const cl::Buffer &values = scratch_[0], &x = scratch_[1], &y = scratch_[2], &z = scratch_[3];
    sweep_.slices = whole.count;
    cl::Event last;
    ocl::Pacer pacer(runtime_);
    const auto run = [&](ocl::Launcher& kernel, Range slices, const auto&... arguments) {
      sweep_.first_slice = slices.first;
      last = kernel(ocl::Launch::of_groups(group_, std::size_t{1} * sweep_.rows * slices.count),
                    arguments...);
      pacer.add(last);
    };
    // An iteration reaches one slice, so each leaves out those that can no longer matter.
    const auto needed = [&](int left) { return widened(wanted, is_3d_ ? left : 0, whole); };
    run(start_, needed(iterations_), source.voxels, values, x, y, z, sweep_);
    for (int done = 0; done < iterations_; ++done) {
      const int left = iterations_ - done - 1;
      // The values' steps shrink as the flux's grow. They are stable while the product of the two
      // and the norm is below 4 - 2 share.
      const double share = 3.0 / (done + 4);
      sweep_.share = static_cast<cl_float>(share);
      sweep_.rate = static_cast<cl_float>((3 - share) / (share * gradient_norm_));
      const int first = needed(left + 1).first;
      run(update_flux_, {first, needed(left).end() - first}, values, x, y, z, sweep_);
      run(update_values_, needed(left), source.voxels, values, x, y, z, sweep_, target.voxels,
          cl_int{left == 0});
    }
    return last;
  }

 private:
  ocl::Launcher kernel(const StepSetup& setup, const std::string& name) const {
    const ImageFormat& format = setup.input;
    ocl::Defines defines =
        value_defines(format.type, format.type, filter_lanes(runtime_.info(), format.row_values()));
    defines.insert({{"CHANNELS", format.channels},
                    {"DEEP", is_3d_},
                    {"GROUP", group_},
                    {"MARGIN", scratch_margin}});
    return setup.runtime.kernel("filters/total_variation.cl", name, defines);
  }

  const Runtime& runtime_;
  std::vector<cl::Buffer> scratch_;
  int iterations_;
  bool is_3d_;
  std::size_t group_;
  ocl::Launcher start_;
  ocl::Launcher update_flux_;
  ocl::Launcher update_values_;
  VariationSweep sweep_;
  double gradient_norm_ = 0;  ///< Squared.
};

FilterStep variation_step(const Variation& variation) {
  const auto prepare = [=](const StepSetup& setup) -> std::vector<FilterPass> {
    return {
        {setup.input, setup.is_3d ? variation.iterations : 0, VariationLauncher(setup, variation)}};
  };
  const auto definition = [=](const reference::Field& field, PixelType /*type*/) {
    return reference::total_variation(field, variation.weight, variation.slopes(field.size[2] > 1),
                                      variation.iterations);
  };
  return {.prepare = prepare,
          .reach = variation.iterations,
          .scratch_blocks = 4,
          .definition = definition};
}

FilterStep make_tv(const StepParameters& parameters) {
  // With x,y alone the slices are as far apart as the columns, in whatever unit.
  const double along_x = parameters.numbers("spacing", 1e-9, 1e9).front();
  const std::array spacing = parameters.per_axis("spacing", 1e-9, 1e9, along_x);
  // Near the weight that leaves the least error in CT and MR volumes with white noise.
  const double weight = 0.6 * parameters.noise() * parameters.number("strength", 0.01, 100);
  FilterStep step = variation_step({weight, spacing, parameters.integer("iterations", 1, 1000)});
  step.needs_3d = parameters.names_z("spacing");
  step.for_known_answer = [](double span) { return variation_step({span / 8, {1, 1.25, 1.5}, 3}); };
  return step;
}

}  // namespace

FilterKind tv_kind() {
  return {{"tv", "noise strength=1 iterations=20 spacing=1",
           "Total-variation denoising; noise is its standard deviation"},
          make_tv};
}

}  // namespace conecl::filters
