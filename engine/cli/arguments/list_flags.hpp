#pragma once

#include <string>
#include <vector>

namespace conecl::cli {

/// The command line with exactly one word after each flag that takes a value. In
/// `--size 64 64 32 scan.toml` the numbers belong to the flag and the name does not, which CLI11
/// cannot tell. Lists of files are joined too, and a bare `--mirror` gets its `true`.
std::vector<std::string> with_lists_joined(const std::vector<std::string>& given);

}  // namespace conecl::cli
