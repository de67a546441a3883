// Converting and stitching volumes.

#include "engine/jobs/regrid/convert_job.hpp"
#include "engine/jobs/regrid/stitch_parts.hpp"
#include "engine/python/core/binding.hpp"

namespace conecl::python {
namespace {

using Point = std::array<double, 3>;

// From Voxels or a path.
jobs::StitchInput input_of(nb::handle volume, std::string name) {
  if (!nb::isinstance<Voxels>(volume)) return nb::cast<std::filesystem::path>(volume);
  const StreamedVolume& voxels = nb::cast<const Voxels&>(volume).stream;
  return jobs::NamedVolume{std::move(name), {{voxels.grid, voxels.type, true}, voxels}};
}

// `stored` has the keys output_type and output_range, if either was given.
jobs::RegridTarget target_of(const std::optional<std::filesystem::path>& output,
                             const ScanSettings* stored, std::uint64_t memory) {
  return {output.value_or(""), stored != nullptr ? std::optional(stored->output) : std::nullopt,
          memory};
}

regrid::Changes changes_of(const std::optional<std::array<int, 6>>& crop, std::string_view flip,
                           std::string_view rotate, const std::optional<regrid::Index>& bin,
                           const std::optional<Point>& voxel, float fill, bool reset_axes) {
  regrid::Changes changes{
      {}, jobs::parse_flips(flip), jobs::parse_turns(rotate), bin, {}, fill, reset_axes};
  if (crop) {
    const auto [x, y, z, columns, rows, slices] = *crop;
    changes.crop = {{x, y, z}, {columns, rows, slices}};
  }
  if (voxel) changes.voxel = {(*voxel)[0], (*voxel)[1], (*voxel)[2]};
  return changes;
}

Fields regrid_fields(jobs::RegridResult result) {
  auto fields = nb::borrow<Fields>(to_python(result.listing));
  if (result.volume.voxels.size() > 0) fields["array"] = to_numpy(std::move(result.volume));
  return fields;
}

Fields convert_volume(const Device& device, nb::handle volume, const regrid::Changes& changes,
                      const jobs::RegridTarget& target, nb::handle listener) {
  const jobs::StitchInput input = input_of(volume, "the volume");
  return regrid_fields(unlocked([&] {
    const auto* path = std::get_if<std::filesystem::path>(&input);
    return jobs::convert(device,
                         path != nullptr ? jobs::NamedVolume{path->string(), stream_volume(*path)}
                                         : std::get<jobs::NamedVolume>(input),
                         changes, target, observer_for(listener));
  }));
}

Fields stitch_volumes(const Device& device, const nb::list& parts, const std::vector<Point>& shifts,
                      float fill, const jobs::RegridTarget& target, nb::handle listener) {
  std::vector<jobs::StitchInput> inputs;
  for (const nb::handle part : parts)
    inputs.push_back(input_of(part, "part " + std::to_string(inputs.size())));
  jobs::StitchOptions options{.fill = fill};
  for (const auto& [x, y, z] : shifts) options.shifts.push_back({x, y, z});
  return regrid_fields(unlocked([&] {
    return jobs::stitch_inputs(device, inputs, options, target, observer_for(listener));
  }));
}

}  // namespace

void bind_regrid(nb::module_& module) {
  nb::class_<jobs::RegridTarget>(module, "RegridTarget")
      .def_static("of", target_of, "output"_a.none(), "stored"_a.none(), "memory"_a);
  nb::class_<regrid::Changes>(module, "Changes")
      .def_static("of", changes_of, "crop"_a.none(), "flip"_a, "rotate"_a, "bin"_a.none(),
                  "voxel"_a.none(), "fill"_a, "reset_axes"_a);
  module.def("convert", convert_volume);
  module.def("stitch", stitch_volumes);
}

}  // namespace conecl::python
