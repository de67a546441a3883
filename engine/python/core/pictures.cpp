// Reading, writing and comparing pictures.

#include <conecl/image_io.hpp>

#include "engine/python/core/binding.hpp"

namespace conecl::python {
namespace {

void write_picture(const std::filesystem::path& path, nb::handle pixels) {
  const Array array(pixels);
  unlocked([&] {
    Image image = make_image({array.rows(), array.planes(), array.columns(), array.type()});
    array.read_planes(0, image.pixels.bytes());
    write_image(path, image);
  });
}

}  // namespace

void bind_pictures(nb::module_& module) {
  module.def("read_image", [](const std::filesystem::path& path) {
    return to_numpy(unlocked([&] { return read_image(path, Colour::keep); }));
  });
  module.def("write_image", write_picture);
}

}  // namespace conecl::python
