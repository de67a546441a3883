#pragma once

// Which files belong to one series, by their names. A name may hold several numbers: a counter, a
// time stamp, a setting such as 80kV, or the label of one scan among several.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "host/base/paths.hpp"

namespace conecl::io {

/// Files of one folder whose names differ only in a counter, and in numbers that change with it.
struct NumberedFiles {
  fs::path pattern;  ///< Such as scan/proj_%d.tif, or the name of a lone file.
  Paths files;
};

/// Sorts files into series, the largest first. Letter case plays no part, and .tiff counts as .tif.
std::vector<NumberedFiles> group_by_name(const Paths& files);

/// Sorts the files of one series by their counter, which need not be the first number of a name.
/// Other files keep their order.
Paths in_counter_order(Paths files);

/// Says where the counter in the names of these ordered files skips or repeats, if it does.
std::optional<std::string> numbering_fault(std::span<const fs::path> files);

/// Says where a counter without such a fault rises by a double step. That is so where holes are as
/// common as files, but also for rounded angles or places, so it is worth only a warning.
std::optional<std::string> uneven_numbering(std::span<const fs::path> files);

/// Files that are named like these but for their ending, as p_7.tiff or p_7.tif.part is beside
/// p_%d.tif, and whose number no file with the usual ending has.
Paths strays_beside(const Paths& chosen);

/// Such as "dark.tif and 2 more".
std::string first_and_more(const Paths& files);

}  // namespace conecl::io
