#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace conecl {

std::string lower_case(std::string_view text);
std::string_view trimmed(std::string_view text);

/// The end of a message about an unknown word: "Did you mean 'x'?" if a choice is close to it,
/// otherwise the list of choices.
std::string suggestion(std::string_view word, std::span<const std::string_view> choices);

/// The index of `word` among `choices`, ignoring case and '-' against '_'. Otherwise throws an
/// Error such as "unknown window 'han'. Did you mean 'hann'?", where `what` is "window".
std::size_t choose(std::string_view what, std::string_view word,
                   std::span<const std::string_view> choices);

/// Such as "1.5 GiB".
std::string format_bytes(std::uint64_t bytes);
/// Reads "512M", "1.5GiB" or a plain count of bytes. The units are powers of 1024.
std::uint64_t parse_bytes(std::string_view text);

}  // namespace conecl
