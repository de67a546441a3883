#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace conecl::fuzz {

/// One reader of outside input. It may throw Error and nothing else.
struct Parser {
  /// The input is written under this name, beside those that write_neighbours makes.
  std::string_view file;
  void (*read)(const std::filesystem::path& file);
  /// The input can name other files, so its slashes are taken out to keep it in its folder.
  bool names_files = false;
};

std::span<const Parser> parsers();

/// The images and data files that inputs can refer to.
void write_neighbours(const std::filesystem::path& folder);

/// A valid input for the parser of `file`.
struct Seed {
  std::string file;
  std::string content;
};

/// `folder` is for scratch files.
std::vector<Seed> make_seeds(const std::filesystem::path& folder);

}  // namespace conecl::fuzz
