#include <algorithm>

#include "host/base/integers.hpp"
#include "host/threads/parallel.hpp"
#include "reconstruction/ct/calibrate/axis.hpp"
#include "reconstruction/ct/geometry/angles.hpp"

namespace conecl::ct {
namespace {

constexpr int most_zones = 8;
constexpr int most_directions = 20;
constexpr int most_pairs = 32;
constexpr int least_pairs = 5;
constexpr double roll_reach = radians(5);

// Neighbouring bands merged into a few zones, for speed and against noise. The two arcs of a
// helix are brought level.
Sinogram merge_bands(const Sinogram& fine) {
  const int risen = fine.risen_bands();
  const int shared = fine.bands.count - 2 * std::abs(risen);
  const int merged = divide_up(shared, most_zones);
  const int zones = shared / merged;
  const int first = (fine.bands.count - zones * merged) / 2;
  Sinogram coarse = fine.without_values();
  coarse.bands = {zones, fine.bands.position(first + (merged - 1) / 2.0), merged * fine.bands.step};
  coarse.values.assign(fine.values.size() / fine.bands.count * zones, 0);
  for (int column = 0; column < fine.columns.count; ++column) {
    for (int band = 0; band < zones * merged; ++band) {
      for (const int side : {0, 1}) {
        const float* in = fine.arc(column, first + band + (side == 0 ? -risen : risen), side);
        float* out = coarse.arc(column, band / merged, side);
        for (int i = 0; i < fine.angles(); ++i) out[i] += in[i] / merged;
      }
    }
  }
  return coarse;
}

// Sums of squares about each line's own mean, so that neither drift nor a smooth slope can match.
struct Match {
  double difference = 0;
  double contrast = 0;
  double pairs = 0;

  void operator+=(const Match& other) {
    difference += other.difference;
    contrast += other.contrast;
    pairs += other.pairs;
  }
};

class Line {
 public:
  void add(double near, double far) {
    if (std::isnan(near + far)) return;
    count_ += 1;
    near_ += near;
    far_ += far;
    squares_ += near * near + far * far;
    products_ += near * far;
  }

  Match match() const {
    if (count_ < least_pairs) return {};
    const double contrast = squares_ - (near_ * near_ + far_ * far_) / count_;
    return {contrast - 2 * (products_ - near_ * far_ / count_), contrast, count_};
  }

 private:
  double count_ = 0;
  double near_ = 0;
  double far_ = 0;
  double squares_ = 0;
  double products_ = 0;
};

// How each zone matches its mirror image about column `place` / 2.
std::vector<Match> match_zones(const Sinogram& zones, int place, int turning) {
  const int first = std::max(place - (zones.columns.count - 1), 0);
  const int last = place - first;
  const int column_stride = divide_up(last - first + 1, most_pairs);
  const int direction_stride = divide_up(zones.directions, most_directions);
  const int directions = divide_up(zones.directions, direction_stride);
  std::vector<Line> lines(static_cast<std::size_t>(zones.bands.count) * directions);
  for (int column = first; column <= last; column += column_stride) {
    const double angle = zones.first_angle(turning * (column - place / 2.0) * zones.columns.step);
    const int whole = static_cast<int>(angle);
    const auto part = static_cast<float>(angle - whole);
    Line* line = lines.data();
    for (int zone = 0; zone < zones.bands.count; ++zone) {
      const float* near = zones.arc(column, zone, 0) + whole;
      const float* far = zones.arc(place - column, zone, 1) + (2 * zones.margin - whole);
      for (int i = 0; i < zones.directions; i += direction_stride) {
        (line++)->add(near[i] + part * (near[i + 1] - near[i]),
                      far[i] + part * (far[i - 1] - far[i]));
      }
    }
  }
  std::vector<Match> matches(zones.bands.count);
  for (std::size_t i = 0; i < lines.size(); ++i) matches[i / directions] += lines[i].match();
  return matches;
}

struct Candidate {
  Axis axis;
  double mismatch = 1;
};

// For each place, keeps the roll that matches best if it beats the candidate there.
void try_turning(const Sinogram& zones, const Axis& start, bool find_roll, int turning,
                 std::vector<Candidate>& candidates) {
  const int places = static_cast<int>(candidates.size());
  std::vector<std::vector<Match>> matches(places);
  parallel_for(places, [&](std::size_t i) { matches[i] = match_zones(zones, i, turning); });
  // A floor under the contrast, so that empty air does not count as a match.
  Match all;
  for (const auto& place : matches) {
    for (const Match& match : place) all += match;
  }
  const double faint = 1e-5 * all.contrast / std::max(all.pairs, 1.0) + 1e-10;

  const double roll_step = zones.columns.step / zones.bands.length();
  const int rolls = find_roll ? static_cast<int>(roll_reach / roll_step) : 0;
  for (int step = 0; step <= 2 * rolls; ++step) {
    // From the start outward, which settles ties.
    const double roll = start.roll + roll_step * (step % 2 == 0 ? step / 2 : -(step + 1) / 2);
    std::vector<int> shifts(zones.bands.count);
    for (int zone = 0; zone < zones.bands.count; ++zone) {
      const double shift = std::tan(roll) * (zones.bands.position(zone) - start.y);
      shifts[zone] = static_cast<int>(std::lround(2 * shift / zones.columns.step));
    }
    for (int place = 0; place < places; ++place) {
      Match sum;
      int zones_seen = 0;
      for (int zone = 0; zone < zones.bands.count; ++zone) {
        const int shifted = place + shifts[zone];
        if (shifted < 0 || shifted >= places || matches[shifted][zone].pairs == 0) continue;
        sum += matches[shifted][zone];
        ++zones_seen;
      }
      if (2 * zones_seen <= zones.bands.count) continue;
      const double mismatch =
          (sum.difference + faint * sum.pairs) / (sum.contrast + faint * sum.pairs);
      if (mismatch >= candidates[place].mismatch) continue;
      candidates[place] = {{zones.columns.position(place / 2.0), start.y, roll, turning}, mismatch};
    }
  }
}

}  // namespace

AxisSearch search_axis(const Sinogram& sinogram, const Axis& start, Unknowns unknowns) {
  const Sinogram zones = merge_bands(sinogram);
  const int places = 2 * zones.columns.count - 1;
  std::vector<Candidate> candidates(places, {start});
  for (const int turning : {1, -1}) try_turning(zones, start, unknowns.roll, turning, candidates);

  if (!unknowns.x) {
    const int place = static_cast<int>(std::lround(2 * zones.columns.index(start.x)));
    Candidate held = candidates[std::clamp(place, 0, places - 1)];
    held.axis.x = start.x;
    return {held.axis, held.mismatch};
  }
  const auto best = std::ranges::min_element(candidates, {}, &Candidate::mismatch);
  AxisSearch search{best->axis, best->mismatch};
  for (const int way : {-1, 1}) {
    double ridge = 0;
    for (auto place = best - candidates.begin(); place >= 0 && place < places; place += way) {
      const auto& [axis, mismatch] = candidates[place];
      ridge = std::max(ridge, mismatch);
      if (ridge < mismatch + 0.2 || mismatch >= search.rival_mismatch) continue;
      search.rival_x = axis.x;
      search.rival_mismatch = mismatch;
    }
  }
  return search;
}

}  // namespace conecl::ct
