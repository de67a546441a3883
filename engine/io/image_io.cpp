#include <conecl/image_io.hpp>

#include "engine/io/atomic_file.hpp"
#include "engine/io/formats/formats.hpp"
#include "engine/io/input_file.hpp"
#include "host/fail.hpp"

namespace conecl {

Image read_image(const std::filesystem::path& path) {
  const StackPointer stack = open_stack(path);
  const StackShape shape = stack->shape();
  if (shape.views != 1) {
    fail("{} holds {} images, where one is needed", path.string(), shape.views);
  }
  return {shape.columns, shape.rows, stack->read_all()};
}

void write_image(const std::filesystem::path& path, const Image& image) {
  StackInfo info;
  info.grid.size = {image.columns, image.rows, 1};
  info.type = image.pixels.type();
  const std::string extension = extension_of(path);
  const bool is_png = extension == ".png";
  const std::string start = about(path, [&] {
    validate(info.grid);
    if (image.pixels.size() != info.grid.voxels()) {
      fail("{} pixels are not an image of {} x {}", image.pixels.size(), image.columns, image.rows);
    }
    if (!is_png && extension != ".tif" && extension != ".tiff") {
      fail("an image is written as .png or .tif");
    }
    return is_png ? encode_png(image) : tiff_header(info, "");
  });
  AtomicFile file(path);
  file.append(start);
  if (!is_png) file.append(image.pixels.bytes());
  file.commit();
}

}  // namespace conecl
