#pragma once

#include <algorithm>
#include <conecl/image_io.hpp>
#include <conecl/observer.hpp>
#include <conecl/scan.hpp>
#include <conecl/volume_io.hpp>
#include <string>

#include "tests/support/checks.hpp"
#include "tests/support/files.hpp"

namespace conecl::test {

/// Pixels that count up from `first`, and start again before they outgrow any type.
inline Pixels counting(PixelType type, std::size_t count, int first = 0) {
  Pixels pixels(type, count);
  visit_pixel_type(type, [&](auto zero) {
    using T = decltype(zero);
    const int period = sizeof(T) == 1 ? 127 : 32749;
    for (std::size_t i = 0; i < count; ++i)
      pixels.as<T>()[i] = static_cast<T>((first + i) % period);
  });
  return pixels;
}

inline std::string bytes_of(const Pixels& pixels) {
  return {reinterpret_cast<const char*>(pixels.bytes().data()), pixels.bytes().size()};
}

/// Writes images of 6 x 4 pixels named prefix + number + ".tif". Each starts with its number.
inline void write_views(const ScratchFolder& folder, const std::string& prefix, int first,
                        int count) {
  for (int i = first; i < first + count; ++i) {
    write_image(folder / (prefix + std::to_string(i) + ".tif"),
                {6, 4, counting(PixelType::uint16, 24, i)});
  }
}

inline ScanSettings circle_over(const std::filesystem::path& files) {
  return {.files = files,
          .source_to_axis = 100,
          .source_to_detector = 200,
          .pixel = std::array{1.0, 1.0}};
}

inline std::vector<float> read_rows(const ProjectionSource& source, int view, Range rows) {
  Pixels pixels(source.shape().type, static_cast<std::size_t>(rows.count) * source.shape().columns);
  source.read(view, rows, pixels.bytes());
  return pixels.to_float();
}

inline std::string replaced(std::string text, std::string_view from, std::string_view to) {
  REQUIRE(text.find(from) != std::string::npos);
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text = text.substr(0, at).append(to).append(text, at + from.size());
  }
  return text;
}

/// ASCII text as Windows saves "Unicode": UTF-16 with a byte-order mark and CRLF.
inline std::string as_utf16(std::string_view text) {
  std::string wide = "\xFF\xFE";
  for (const char letter : replaced(std::string(text), "\n", "\r\n")) wide += {letter, '\0'};
  return wide;
}

/// Keeps what an operation says.
struct Heard {
  std::string notes;
  std::string warnings;
  Observer observer{[this](const std::string& text) { notes += text + '\n'; },
                    [this](const std::string& text) { warnings += text + '\n'; }};
};

/// Cuts a file at every length. Each stump must be refused by name, or still give the whole result.
template <typename Read>
void check_every_cut(const std::filesystem::path& file, const Read& read) {
  const auto whole = read(file);
  for (auto length = std::filesystem::file_size(file); length-- > 0;) {
    std::filesystem::resize_file(file, length);
    INFO(file.filename().string(), " cut to ", length);
    const std::string error = error_of([&] { CHECK(read(file) == whole); });
    if (error != "no error") check_mentions(error, file.filename().string());
  }
}

inline std::vector<float> voxels_of(const std::filesystem::path& file) {
  return read_volume(file).voxels.to_float();
}

}  // namespace conecl::test
