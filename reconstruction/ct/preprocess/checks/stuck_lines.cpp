#include "reconstruction/ct/preprocess/checks/stuck_lines.hpp"

#include <algorithm>
#include <cmath>

#include "host/base/ranges.hpp"

namespace conecl::ct {
namespace {

// The rows of the probed views, or their columns.
struct Lines {
  const Probe& probe;
  bool are_rows = false;

  int count() const { return are_rows ? probe.rows() : probe.columns(); }
  int length() const { return are_rows ? probe.columns() : probe.rows(); }
  std::size_t pixel(int line, int i) const {
    return are_rows ? probe.index(i, line) : probe.index(line, i);
  }
  bool changes(int line, int i) const {
    for (int view = 1; view < probe.views(); ++view) {
      if (probe.at(view, pixel(line, i)) != probe.at(0, pixel(line, i))) return true;
    }
    return false;
  }
  // NaN unless the line holds one value in every view.
  double value_of(int line) const {
    const double value = probe.at(0, pixel(line, 0));
    for (int i = 0; i < length(); ++i) {
      if (probe.at(0, pixel(line, i)) != value || changes(line, i)) return std::nan("");
    }
    return value;
  }
};

struct Strip {
  bool is_of_rows = false;
  Range lines;
  double value = 0;
  int above = 0;  ///< The places along it where it steps up from both sides, which both change,
  int below = 0;  ///< or down,
  int alike = 0;  ///< or where a side has its value.
};

Strip compare_with_sides(const Lines& lines, Range run, double value) {
  Strip strip{lines.are_rows, run, value};
  for (int i = 0; i < lines.length(); ++i) {
    const auto at = [&](int line) {
      return lines.probe.at(i % lines.probe.views(),
                            lines.pixel(std::clamp(line, 0, lines.count() - 1), i));
    };
    const auto step_from = [&](int line, int outward) {
      const double step = value - at(line);
      const bool is_abrupt = std::abs(step) > 2 * std::abs(at(line) - at(line + 2 * outward));
      return !is_abrupt || !lines.changes(line, i) ? 0 : step > 0 ? 1 : -1;
    };
    const int steps = step_from(run.first - 1, -1) + step_from(run.end(), 1);
    strip.above += steps == 2 ? 1 : 0;
    strip.below += steps == -2 ? 1 : 0;
    strip.alike += at(run.first - 1) == value || at(run.end()) == value ? 1 : 0;
  }
  return strip;
}

void add_strips(const Lines& lines, std::vector<Strip>& strips) {
  std::vector<double> values(lines.count());
  parallel_for(values.size(),
               [&](std::size_t line) { values[line] = lines.value_of(static_cast<int>(line)); });
  for (int first = 0, end = 1; end < lines.count(); ++end) {
    if (values[end] == values[first]) continue;
    if (first > 0 && std::isfinite(values[first])) {
      const Strip strip = compare_with_sides(lines, {first, end - first}, values[first]);
      if (10 * (strip.above + strip.below) > lines.length()) strips.push_back(strip);
    }
    first = end;
  }
}

}  // namespace

void mark_stuck_lines(const Probe& probe, ProjectionKind kind, double axis_column, PixelMap& gaps) {
  constexpr int least_length = 16;
  if (std::min(probe.columns(), probe.rows()) < least_length) return;
  std::vector<Strip> strips;
  for (const bool are_rows : {false, true}) add_strips({probe, are_rows}, strips);
  const bool is_logged = kind == ProjectionKind::line_integral;
  // Dark pixels are judged later, since they may be starved.
  std::erase_if(strips, [&](const Strip& strip) { return !is_logged && strip.value <= 0; });

  // Rows may be air between stacked parts or an opaque plate, and columns an opaque rod on the
  // axis. Those count only if another strip shows that their value is a mark.
  std::vector<double> marks;
  for (const Strip& strip : strips) {
    const bool is_dense = is_logged == (strip.above > strip.below);
    const bool is_on_axis = axis_column > strip.lines.first - 1 && axis_column < strip.lines.end();
    const bool may_be_real =
        strip.is_of_rows ? !is_dense || 50 * strip.alike > probe.columns() : is_dense && is_on_axis;
    if (!may_be_real) marks.push_back(strip.value);
  }
  for (const Strip& strip : strips) {
    if (std::ranges::count(marks, strip.value) == 0) continue;
    const Lines lines{probe, strip.is_of_rows};
    gaps.resize(probe.index(0, probe.rows()));
    for (int line = strip.lines.first; line < strip.lines.end(); ++line) {
      for (int i = 0; i < lines.length(); ++i) gaps[lines.pixel(line, i)] = 1;
    }
  }
}

}  // namespace conecl::ct
