#include "host/base/encodings.hpp"

#include <algorithm>
#include <bit>
#include <boost/nowide/utf/convert.hpp>
#include <cstdint>
#include <cstring>

#include "host/base/fail.hpp"

namespace conecl {
inline namespace base {
namespace {

/// What is not valid becomes U+FFFD, so a damaged number is refused and not read without a digit.
template <typename Text>
std::string to_utf8(const Text& text) {
  return boost::nowide::utf::convert_string<char>(text.data(), text.data() + text.size());
}

bool is_utf8(std::string_view bytes) {
  return std::ranges::none_of(bytes, [](unsigned char byte) { return byte >= 0x80; }) ||
         to_utf8(bytes) == bytes;
}

std::string from_utf16(std::string_view bytes, bool big_endian) {
  if (bytes.size() % 2 != 0) fail("the file is not text, or is UTF-16 that is cut off");
  std::u16string units(bytes.size() / 2, 0);
  std::memcpy(units.data(), bytes.data(), bytes.size());
  for (char16_t& unit : units) unit = std::rotl<std::uint16_t>(unit, big_endian ? 8 : 0);
  return to_utf8(units);
}

std::string from_any_encoding(std::string_view bytes) {
  // Without a byte-order mark, UTF-16 is known by the zero byte in its first letter.
  if (bytes.size() >= 2) {
    if (bytes.starts_with("\xFF\xFE") || bytes[1] == 0) return from_utf16(bytes, false);
    if (bytes.starts_with("\xFE\xFF") || bytes[0] == 0) return from_utf16(bytes, true);
  }
  return as_utf8(bytes);
}

}  // namespace

std::string as_utf8(std::string_view bytes) {
  if (is_utf8(bytes)) return std::string(bytes);
  const auto* latin1 = reinterpret_cast<const unsigned char*>(bytes.data());
  return to_utf8(std::u16string(latin1, latin1 + bytes.size()));
}

std::string decode_text(std::string_view bytes) {
  const std::string utf8 = from_any_encoding(bytes);
  std::string_view rest = utf8;
  while (rest.starts_with("\xEF\xBB\xBF")) rest.remove_prefix(3);
  // DOS programs end a file with Ctrl-Z, and some scanners pad it or its lines with zeros.
  while (rest.ends_with('\x1A') || rest.ends_with('\0')) rest.remove_suffix(1);
  std::string text;
  text.reserve(rest.size());
  for (std::size_t i = 0; i < rest.size(); ++i) {
    if (rest[i] == '\0') {
      const char next = rest[i + 1];  // The text does not end with a zero.
      if (next != '\0' && next != '\r' && next != '\n')
        fail("the file is not text; save it as UTF-8");
    } else if (rest[i] != '\r') {
      text += rest[i];
    } else if (!rest.substr(i + 1).starts_with('\n')) {
      text += '\n';
    }
  }
  return text;
}

}  // namespace base
}  // namespace conecl
