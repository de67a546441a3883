#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "host/base/paths.hpp"

namespace conecl::io {

/// Orders names as people do: p2 before p10, whatever the letter case.
bool naturally_before(std::string_view a, std::string_view b);

/// In a pattern, * is any text, ? any letter, [a-c] one of a set, and %d or %04d any number.
bool is_pattern(std::string_view name);
bool matches_pattern(std::string_view pattern, std::string_view name);
/// A pattern that matches only this name.
std::string literal_pattern(std::string_view name);

/// The files of a folder in natural order, without hidden ones. None if there is no such folder.
Paths list_files(const fs::path& folder);
/// The same for the folders in it.
Paths list_folders(const fs::path& folder);

/// The file of this name, or else those that it matches as a pattern, in natural order. Any part of
/// the path may be a pattern. Letter case is ignored, since scanners that run Windows ignore it,
/// unless it is all that tells two sets of files apart.
Paths find_files(const fs::path& pattern);
/// The same for folders.
Paths find_folders(const fs::path& pattern);

/// A name with %d or %04d in it, which stands for one file a slice.
class SliceNames {
 public:
  /// Nothing for a name without such a field.
  static std::optional<SliceNames> parse(const fs::path& path);
  fs::path operator()(int slice) const;

 private:
  std::string before_;
  int width_ = 1;
  std::string after_;
};

}  // namespace conecl::io
