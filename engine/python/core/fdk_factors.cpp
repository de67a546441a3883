// The linear steps of FDK, for conecl.torch.

#include "reconstruction/ct/fdk/fdk_factors.hpp"

#include "engine/python/core/binding.hpp"

namespace conecl::python {
namespace {

Fields factors_of_fdk(const Device& device, const Geometry& geometry, const FdkOptions& options,
                      nb::handle grid, nb::handle listener) {
  static_assert(sizeof(ct::PanelMap) == 11 * sizeof(float));
  static_assert(sizeof(std::array<Vec3, 3>) == 9 * sizeof(double));
  const Grid where = grid_from(grid);
  ct::FdkFactors factors = unlocked(
      [&] { return ct::factor_fdk(device, geometry, where, options, observer_for(listener)); });
  const std::size_t views = geometry.views.size();
  Fields fields;
  fields["is_turned"] = factors.is_turned;
  if (!factors.maps.empty()) fields["maps"] = copy_to_numpy<float>(factors.maps.data(), views, 11);
  fields["weights"] =
      to_numpy(std::move(factors.weights), {views, static_cast<std::size_t>(factors.filtered.rows),
                                            static_cast<std::size_t>(factors.columns)});
  fields["ramp"] = factors.ramp;
  fields["first_column"] = factors.first_column;
  fields["filtered_columns"] = factors.filtered.columns;
  fields["filtered"] = std::move(factors.filtered);
  fields["divisors"] = copy_to_numpy<double>(factors.divisors.data(), views, 9);
  return fields;
}

}  // namespace

void bind_fdk_factors(nb::module_& module) { module.def("factor_fdk", factors_of_fdk); }

}  // namespace conecl::python
