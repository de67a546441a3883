#pragma once

#include <string>
#include <string_view>

namespace conecl {
inline namespace base {

/// Bytes that are not valid UTF-8 are taken as Latin-1.
std::string as_utf8(std::string_view bytes);
/// UTF-8 with '\n' line ends, from UTF-8, UTF-16 or Latin-1 with any line ends and byte-order mark.
std::string decode_text(std::string_view bytes);

}  // namespace base
}  // namespace conecl
