#include <cstdio>  // jpeglib.h needs FILE.

#include <jpeglib.h>

#include "engine/io/formats/formats.hpp"
#include "engine/io/input_file.hpp"
#include "host/fail.hpp"
#include "host/text.hpp"

namespace conecl {
namespace {

namespace fs = std::filesystem;

// libjpeg asks only that its error handler does not return. Unlike longjmp, throwing runs
// destructors.
[[noreturn]] void throw_error(j_common_ptr state) {
  std::array<char, JMSG_LENGTH_MAX> message{};
  state->err->format_message(state, message.data());
  fail("the JPEG file is cut off or damaged: {}", message.data());
}

// After a warning libjpeg would make up the pixels that it lacks.
void throw_warning(j_common_ptr state, int level) {
  if (level < 0) throw_error(state);
}

class JpegDecoder {
 public:
  explicit JpegDecoder(const fs::path& path) {
    const InputFile file(path);
    constexpr std::uint64_t max_bytes = std::uint64_t{1} << 30;
    if (file.size() > max_bytes)
      fail("a JPEG file may have {} at the most", format_bytes(max_bytes));
    bytes_ = file.read_up_to(0, file.size());
    state_.err = jpeg_std_error(&errors_);
    errors_.error_exit = throw_error;
    errors_.emit_message = throw_warning;
    jpeg_create_decompress(&state_);
  }
  JpegDecoder(const JpegDecoder&) = delete;
  JpegDecoder& operator=(const JpegDecoder&) = delete;
  ~JpegDecoder() { jpeg_destroy_decompress(&state_); }

  std::array<int, 3> read_size() {
    jpeg_mem_src(&state_, reinterpret_cast<const unsigned char*>(bytes_.data()), bytes_.size());
    jpeg_read_header(&state_, TRUE);
    if (state_.out_color_space != JCS_GRAYSCALE && state_.out_color_space != JCS_RGB) {
      fail("the image is in printing colours; export it as grey");
    }
    const std::size_t header_bytes = bytes_.size() - state_.src->bytes_in_buffer;
    if (bytes_.find("\xFF\xD9", header_bytes) == std::string::npos) fail("the file is cut off");
    require_plausible_size(std::uint64_t{state_.image_width} * state_.image_height, bytes_.size());
    return {static_cast<int>(state_.image_width), static_cast<int>(state_.image_height), 1};
  }

  void read(Range rows, std::span<std::byte> out) {
    jpeg_start_decompress(&state_);
    const std::size_t columns = state_.output_width;
    std::vector<std::byte> decoded(columns * state_.output_components);
    auto* line = reinterpret_cast<JSAMPLE*>(decoded.data());
    for (int row = 0; row < rows.end(); ++row) {
      jpeg_read_scanlines(&state_, &line, 1);
      if (row < rows.first) continue;
      samples_to_grey(decoded.data(), {'u', 1}, state_.output_components,
                      out.subspan((row - rows.first) * columns, columns));
    }
  }

 private:
  std::string bytes_;
  jpeg_error_mgr errors_{};
  jpeg_decompress_struct state_{};
};

class JpegStack final : public Stack {
 public:
  using Stack::Stack;

 private:
  void decode(int /*page*/, Range rows, std::span<std::byte> out) const override {
    about(info().files[0], [&] {
      JpegDecoder decoder(info().files[0]);
      if (decoder.read_size() != info().grid.size) fail("the file changed while it was being read");
      decoder.read(rows, out);
    });
  }
};

}  // namespace

StackPointer open_jpeg(const fs::path& path) {
  StackInfo info;
  info.grid.size = JpegDecoder(path).read_size();
  info.type = PixelType::uint8;
  info.files = {path};
  return std::make_shared<JpegStack>(std::move(info));
}

}  // namespace conecl
