#include <algorithm>
#include <cmath>

#include "host/threads/parallel.hpp"
#include "reconstruction/ct/calibrate/arc.hpp"
#include "reconstruction/ct/geometry/angles.hpp"

namespace conecl::ct {
namespace {

constexpr double longest_arc_deg = 760;

// Sums over bands and steps, for each column against each other one some steps later. Any arc and
// axis then takes only a look-up for each column.
class LaggedSums {
 public:
  explicit LaggedSums(const Motion& motion)
      : columns_(motion.columns),
        steps_(motion.steps),
        products_(steps_ * columns_ * columns_),
        squares_((steps_ + 1) * columns_) {
    const std::size_t bands = motion.bands;
    std::vector<float> rows(motion.values.size());
    for (std::size_t step = 0; step < steps_; ++step) {
      for (std::size_t column = 0; column < columns_; ++column) {
        double sum = squares_[step * columns_ + column];
        for (std::size_t band = 0; band < bands; ++band) {
          const float value = motion.at(band, column)[step];
          rows[(step * bands + band) * columns_ + column] = value;
          sum += value * value;
        }
        squares_[(step + 1) * columns_ + column] = sum;
      }
    }
    parallel_for(steps_, [&](std::size_t lag) {
      const std::size_t columns = columns_;
      for (std::size_t row = 0; row < (steps_ - lag) * bands; ++row) {
        const float* later = &rows[(row + lag * bands) * columns];
        for (std::size_t near = 0; near < columns; ++near) {
          const float value = rows[row * columns + near];
          float* sums = &products_[(lag * columns + near) * columns];
          for (std::size_t far = 0; far < columns; ++far) sums[far] += value * later[far];
        }
      }
    });
  }

  double products(std::size_t near, std::size_t far, std::size_t lag) const {
    return products_[(lag * columns_ + near) * columns_ + far];
  }
  double squares(std::size_t near, std::size_t far, std::size_t lag) const {
    return squares_[(steps_ - lag) * columns_ + near] + squares_[steps_ * columns_ + far] -
           squares_[lag * columns_ + far];
  }

 private:
  std::size_t columns_;
  std::size_t steps_;
  std::vector<float> products_;
  std::vector<double> squares_;  ///< Of the steps before each one.
};

Pairing best_axis(const Motion& motion, const LaggedSums& sums, double all_squares, double scale) {
  const int last = motion.columns - 1;
  std::vector<double> lags(2 * last + 1);
  for (int apart = -last; apart <= last; ++apart)
    lags[apart + last] = steps_to_opposite(motion, scale, apart * motion.column_width / 2);
  Pairing best{scale};
  for (int place = 0; place <= 2 * last; ++place) {
    double products = 0, squares = 0;
    for (int near = std::max(place - last, 0); near <= std::min(place, last); ++near) {
      const int far = place - near;
      const double lag = lags[near - far + last];
      if (lag >= motion.steps - 1) continue;
      const int whole = static_cast<int>(lag);
      const double part = lag - whole;
      products +=
          (1 - part) * sums.products(near, far, whole) + part * sums.products(near, far, whole + 1);
      squares +=
          (1 - part) * sums.squares(near, far, whole) + part * sums.squares(near, far, whole + 1);
    }
    const double mismatch = mismatch_of(squares - 2 * products, squares, all_squares);
    if (mismatch < best.mismatch) best = {scale, place * motion.column_width / 2, mismatch};
  }
  return best;
}

// A valley's floor has a clear ridge between it and anything lower.
bool is_valley(const std::vector<Pairing>& line, std::ptrdiff_t place) {
  const double floor = line[place].mismatch;
  for (const int way : {-1, 1}) {
    for (auto i = place + way; i >= 0 && i < std::ssize(line); i += way) {
      if (line[i].mismatch < floor) return false;
      if (line[i].mismatch > 1.2 * floor + 0.05) break;
    }
  }
  return floor < 1;
}

}  // namespace

double steps_to_opposite(const Motion& motion, double scale, double across) {
  const double fan = degrees(motion.mirror.fan_angle(scale < 0 ? -across : across));
  return std::max(180 - 2 * fan, 0.0) / (std::abs(scale) * motion.step_deg);
}

double mismatch_of(double differences, double squares, double all_squares) {
  const double doubt = 0.005 * all_squares;
  return doubt > 0 ? (differences + doubt) / (squares + doubt) : 1;
}

ArcSearch search_arcs(const Motion& fine) {
  if (fine.steps == 0) return {};
  const Motion motion = coarsened(fine, {.views = 128, .columns = 64});
  const LaggedSums sums(motion);
  const double all_squares = motion.energy({0, motion.bands});
  const auto best_at = [&](double scale) { return best_axis(motion, sums, all_squares, scale); };

  // Half a turn takes this many half steps, or more, up to all of them.
  const int fewest = static_cast<int>(2 * motion.steps * 180 / longest_arc_deg);
  std::vector<Pairing> line(2 * motion.steps - fewest);
  parallel_for(line.size(), [&](std::size_t i) {
    const double scale = 360.0 / (fewest + i) / motion.step_deg;
    line[i] = std::ranges::min(best_at(scale), best_at(-scale), {}, &Pairing::mismatch);
  });
  ArcSearch search{.as_stated = best_at(1)};
  for (std::ptrdiff_t i = 0; i < std::ssize(line); ++i) {
    if (is_valley(line, i)) search.valleys.push_back(line[i]);
  }
  std::ranges::sort(search.valleys, {}, &Pairing::mismatch);
  return search;
}

}  // namespace conecl::ct
