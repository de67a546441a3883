#include <algorithm>
#include <conecl/segment_io.hpp>

#include "engine/io/files/input_file.hpp"
#include "engine/io/files/text_file.hpp"
#include "host/base/fail.hpp"
#include "host/threads/heartbeat.hpp"

namespace conecl {
namespace {

using Cells = std::vector<std::string_view>;

// Round brackets are not separators, since spreadsheets write negative numbers in them.
constexpr std::string_view separators = " \t,;|[]\"";

/// A spreadsheet's error value, such as #N/A, is not a comment, so its line is refused.
std::string_view without_comment(std::string_view line) {
  const std::size_t start = std::min(line.find('#'), line.size());
  for (const char* mark : {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"}) {
    if (line.substr(start).starts_with(mark)) return line;
  }
  return line.substr(0, start);
}

/// A heading must have the order x y z x y z, so that columns in another order are refused.
bool is_heading(const Cells& cells) {
  if (cells.size() != 6) return false;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (lower_case(cells[i]).find("xyz"[i % 3]) == std::string::npos) return false;
  }
  return true;
}

Segment parse_segment(std::string_view line, const Cells& cells) {
  if (!try_number(cells.front()) && !try_number(cells.back())) {
    fail(
        "'{}' is neither a segment nor the heading x0 y0 z0 x1 y1 z1, in that order. Start a "
        "remark with #",
        io::excerpt(line));
  }
  if (cells.size() != 6) {
    fail(
        "'{}' has {} values, but a segment is six whole numbers: x y z of each end. Start a remark "
        "with #",
        io::excerpt(line), cells.size());
  }
  if (std::ranges::count(line, ',') == 3 && split_words(line, " \t;|").size() == 3) {
    fail("'{}' looks like three numbers with decimal commas, but a segment is six whole numbers",
         io::excerpt(line));
  }
  Segment segment;
  for (int axis = 0; axis < 3; ++axis) {
    segment.from[axis] = io::parse_integer(cells[axis], -max_segment_index, max_segment_index);
    segment.to[axis] = io::parse_integer(cells[3 + axis], -max_segment_index, max_segment_index);
  }
  return segment;
}

}  // namespace

std::vector<Segment> read_segments(const fs::path& path) {
  const std::string text = io::about(path, [&] { return io::read_text_file(path); });
  std::vector<Segment> segments;
  std::size_t number = 0;
  for (const std::string_view whole : split_lines(text)) {
    heartbeat_at(++number);
    const std::string_view line = without_comment(whole);
    const Cells cells = split_words(line, separators);
    if (cells.empty() || (segments.empty() && is_heading(cells))) continue;
    try {
      segments.push_back(parse_segment(line, cells));
    } catch (const Error& error) {
      fail("{}, line {}: {}", path.string(), number, error.what());
    }
  }
  if (segments.empty()) fail("{} holds no segments", path.string());
  return segments;
}

}  // namespace conecl
