// Reconstruction, into an array or a file, and alignment.

#include <conecl/solve.hpp>

#include "engine/jobs/reconstruct/reconstruct_job.hpp"
#include "engine/python/core/binding.hpp"

namespace conecl::python {
namespace {

using Field = std::optional<nb::ndarray<const float, nb::ndim<2>, nb::c_contig, nb::device::cpu>>;

/// The array holds the slices from `first` on.
class ArraySink final : public VolumeSink {
 public:
  ArraySink(nb::handle array, int first) : array_(array, true), first_(first) {}

  void begin(const Grid& grid) override {
    if (array_.type() != PixelType::float32 || array_.columns() != grid.size[0] ||
        array_.rows() != grid.size[1]) {
      throw std::invalid_argument("the output array does not match the volume");
    }
  }
  void write(int first_slice, std::span<const float> voxels) override {
    array_.write_planes(first_slice - first_, std::as_bytes(voxels));
  }
  void finish() override {}

 private:
  Array array_;
  int first_;
};

FdkOptions options_with(const ScanSettings& settings, const Field& flat, const Field& dark,
                        const Field& flat_after) {
  FdkOptions options = settings.fdk;
  if (flat) {
    options.normalisation.flat.assign(flat->data(), flat->data() + flat->size());
    options.normalisation.air.reset();
  }
  if (dark) options.normalisation.dark.assign(dark->data(), dark->data() + dark->size());
  if (flat_after) {
    options.normalisation.flat_after.assign(flat_after->data(),
                                            flat_after->data() + flat_after->size());
  }
  return options;
}

using Start = std::optional<nb::ndarray<const float, nb::c_contig, nb::device::cpu>>;

// `each` gets an iteration's number, count, residual and a function for its voxels.
Fields solve_into(const std::vector<Device>& devices, const ProjectionSource& projections,
                  const Geometry& geometry, FdkOptions options, nb::handle grid, int first_slice,
                  nb::handle out, const Start& start, nb::handle each, nb::handle listener) {
  const Grid whole = grid_from(grid);
  const Range slices{first_slice, static_cast<int>(nb::len(out))};
  if (slices.count != whole.size[2]) options.slices = slices;
  if (start) options.solver.start = {start->data(), start->size()};
  options.solver.on_iteration = [each](const Iteration& now) {
    const nb::gil_scoped_acquire lock;
    const auto voxels = nb::cpp_function([&now] { return to_numpy(unlocked(now.volume)); });
    return nb::cast<bool>(each(now.number, now.count, now.residual, voxels));
  };
  ArraySink sink(out, first_slice);
  return fields_of(unlocked([&] {
    return solve(devices, projections, geometry, whole, sink, options, observer_for(listener));
  }));
}

Fields align_circle(const Device& device, const ProjectionSource& projections, const Circle& circle,
                    const FdkOptions& options, bool find_centre_offset, bool find_roll,
                    nb::handle listener) {
  return fields_of(unlocked([&] {
    return align(device, projections, circle,
                 {options.normalisation, options.corrections, find_centre_offset, find_roll},
                 observer_for(listener));
  }));
}

Fields reconstruct_file(const std::vector<Device>& devices, const ScanSettings& settings,
                        const std::filesystem::path& scan, const std::filesystem::path& output,
                        bool resume, nb::handle listener) {
  const jobs::ReconstructJob job{
      .settings = settings, .scan_file = scan, .output = output, .resume = resume};
  return fields_of(
      unlocked([&] { return jobs::reconstruct(devices, job, observer_for(listener)).report; }));
}

}  // namespace

void bind_reconstruction(nb::module_& module) {
  nb::class_<FdkOptions>(module, "FdkOptions")
      .def_static("of", options_with, "settings"_a, "flat"_a.none(), "dark"_a.none(),
                  "flat_after"_a.none())
      .def_prop_ro("is_plain_fdk",
                   [](const FdkOptions& options) { return options.solver.streams(); });
  module.def("make_grid", [](const Geometry& geometry, const ScanSettings& settings) {
    return fields_of(make_grid(geometry, settings.volume, settings.fdk));
  });
  module.def("solve", solve_into, "devices"_a, "projections"_a, "geometry"_a, "options"_a, "grid"_a,
             "first_slice"_a, "out"_a, "start"_a.none(), "each"_a, "listener"_a);
  module.def("align", align_circle);
  module.def("reconstruct", reconstruct_file);
}

}  // namespace conecl::python
