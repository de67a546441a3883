#pragma once

#include <string>
#include <vector>

#include "host/base/paths.hpp"

namespace conecl::io {

/// Rows of numbers as people and spreadsheets save them.
struct NumberTable {
  std::vector<std::string> headings;  ///< In lower case; empty unless there is one a column.
  std::string title;                  ///< The whole line above the numbers, in lower case.
  std::size_t width = 0;
  std::vector<double> numbers;  ///< Row by row.

  std::size_t rows() const { return numbers.size() / width; }
  std::vector<double> column(std::size_t index) const;
  /// Whether the first column counts the rows from 0 or 1.
  bool has_index_column() const;
};

/// Cells are separated by blanks, tabs, semicolons or commas, and may have decimal commas. Comments
/// after #, and text above or to the right of the numbers, are ignored. Errors give the file
/// and line.
NumberTable read_number_table(const fs::path& path);

}  // namespace conecl::io
