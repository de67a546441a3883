// The matched projectors, and the arrays that stay on a device.

#include <conecl/projector.hpp>

#include "engine/python/core/binding.hpp"

namespace conecl::python {
namespace {

using Input = nb::ndarray<const float, nb::c_contig, nb::device::cpu>;
using Output = nb::ndarray<float, nb::c_contig, nb::device::cpu>;
using Subset = std::vector<int>;

template <typename Floats>
auto floats_of(const Floats& array) {
  return std::span(array.data(), array.size());
}

void bind_device_array(nb::module_& module) {
  const nb::call_guard<Unlocked> without_lock;
  nb::class_<DeviceArray>(module, "DeviceArray")
      .def_static(
          "zeros", [](const Device& device, std::size_t size) { return DeviceArray(device, size); },
          without_lock)
      .def_static("of",
                  [](const Device& device, const Input& values) {
                    return unlocked([&] { return DeviceArray(device, floats_of(values)); });
                  })
      .def("upload", [](DeviceArray& self,
                        const Input& values) { unlocked([&] { self.upload(floats_of(values)); }); })
      .def(
          "download",
          [](const DeviceArray& self, const Output& out) {
            unlocked([&] { self.download(floats_of(out)); });
          },
          "out"_a.noconvert());
}

Projector make_projector(const std::vector<Device>& devices, const Geometry& geometry,
                         nb::handle grid, std::uint64_t memory, nb::handle listener) {
  const Grid where = grid_from(grid);
  return unlocked([&] {
    return Projector(std::span(devices), geometry, where, {memory}, observer_for(listener));
  });
}

void forward_array(const Projector& self, const Voxels& volume, const Output& out,
                   const Subset& subset, nb::handle listener) {
  const Unlocked release;
  if (volume.in_place.empty() || volume.stream.type != PixelType::float32)
    return self.forward(volume.stream, floats_of(out), subset, observer_for(listener));
  self.forward(
      {reinterpret_cast<const float*>(volume.in_place.data()), volume.stream.grid.voxels()},
      floats_of(out), subset, observer_for(listener));
}

void adjoint_array(const Projector& self, const Input& views, const Output& out,
                   const Subset& subset, nb::handle listener) {
  const Unlocked release;
  self.adjoint(floats_of(views), floats_of(out), subset, observer_for(listener));
}

}  // namespace

void bind_projectors(nb::module_& module) {
  bind_device_array(module);
  const nb::call_guard<Unlocked> without_lock;
  nb::class_<Projector>(module, "Projector")
      .def_static("of", make_projector)
      .def("forward", forward_array, "volume"_a, "out"_a.noconvert(), "subset"_a, "listener"_a)
      .def("adjoint", adjoint_array, "views"_a, "out"_a.noconvert(), "subset"_a, "listener"_a)
      .def(
          "forward_on_device",
          [](const Projector& self, const DeviceArray& volume, DeviceArray& out,
             const Subset& subset,
             nb::handle listener) { self.forward(volume, out, subset, observer_for(listener)); },
          without_lock)
      .def(
          "adjoint_on_device",
          [](const Projector& self, const DeviceArray& views, DeviceArray& out,
             const Subset& subset,
             nb::handle listener) { self.adjoint(views, out, subset, observer_for(listener)); },
          without_lock);
}

}  // namespace conecl::python
