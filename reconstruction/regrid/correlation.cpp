#include "reconstruction/regrid/correlation.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <numbers>
#include <numeric>

#include "host/base/integers.hpp"
#include "host/threads/heartbeat.hpp"
#include "host/threads/parallel.hpp"

namespace conecl::regrid {
namespace {

constexpr double unknown = std::numeric_limits<double>::infinity();

// Only where all taps lie inside, and at every `stride`th voxel.
Block filtered(const Block& block, int axis, const std::vector<float>& taps, int stride = 1) {
  Block made{block.size};
  made.size[axis] = (block.size[axis] - static_cast<int>(taps.size())) / stride + 1;
  made.values.reserve(Grid{made.size}.voxels());
  const std::size_t step = axis == 0   ? 1
                           : axis == 1 ? block.size[0]
                                       : Grid{block.size}.slice_voxels();
  Index at;
  for (int z = 0; z < made.size[2]; ++z) {
    for (int y = 0; y < made.size[1]; ++y) {
      for (int x = 0; x < made.size[0]; ++x) {
        at = {x, y, z};
        at[axis] *= stride;
        const float* from = block.row(at[1], at[2]) + at[0];
        float sum = 0;
        for (std::size_t tap = 0; tap < taps.size(); ++tap) sum += taps[tap] * from[tap * step];
        made.values.push_back(sum);
      }
    }
  }
  return made;
}

Block cropped(const Block& block, const Box& box) {
  Block made{box.size};
  for (int z = 0; z < box.size[2]; ++z) {
    for (int y = 0; y < box.size[1]; ++y) {
      const float* row = block.row(box.first[1] + y, box.first[2] + z) + box.first[0];
      made.values.insert(made.values.end(), row, row + box.size[0]);
    }
  }
  return made;
}

double slice_weight(int slice, int count) {
  return std::pow(std::sin(std::numbers::pi * (slice + 0.5) / count), 2);
}

Index moved(Index index, int axis, int by) {
  index[axis] += by;
  return index;
}

// `at` gives the correlation at `top` and its neighbours.
Peak fit_quadric(const std::map<Index, double>& at, const Index& top, double voxels) {
  Peak peak{{1.0 * top[0], 1.0 * top[1], 1.0 * top[2]}, at.at(top), {unknown, unknown, unknown}};
  Vec3 slope;
  std::array<Vec3, 3> fall;  // The negated second derivatives.
  for (int i = 0; i < 3; ++i) {
    const Index up = moved(top, i, 1), down = moved(top, i, -1);
    slope[i] = (at.at(up) - at.at(down)) / 2;
    for (int j = 0; j < 3; ++j) {
      fall[i][j] = i == j ? 2 * peak.height - at.at(up) - at.at(down)
                          : (at.at(moved(up, j, -1)) + at.at(moved(down, j, 1)) -
                             at.at(moved(up, j, 1)) - at.at(moved(down, j, -1))) /
                                4;
    }
  }
  const std::array adjugate{cross(fall[1], fall[2]), cross(fall[2], fall[0]),
                            cross(fall[0], fall[1])};
  const double determinant = dot(fall[0], adjugate[0]);
  if (!(peak.height > 0 && fall[0].x > 0 && adjugate[2].z > 0 && determinant > 0)) return peak;
  const Vec3 step =
      Vec3{dot(adjugate[0], slope), dot(adjugate[1], slope), dot(adjugate[2], slope)} / determinant;
  if (norm(step) > 1.5) return peak;
  peak.shift = peak.shift + step;
  peak.height = std::min(1.0, peak.height + dot(slope, step) / 2);
  // Smoothing leaves about one independent value in a hundred voxels.
  const double noise = (1.001 - peak.height * peak.height) / (peak.height * voxels / 100);
  for (int i = 0; i < 3; ++i) peak.error[i] = std::sqrt(noise * adjugate[i][i] / determinant);
  return peak;
}

struct Trial {
  Index shift{};
  double height = -1;
};

// For each shift along z, the best one across.
std::vector<Trial> best_at_each_height(const Block& a, const Block& b, const Vec3& across) {
  constexpr int coarse_side = 24, reach = 5;
  Block coarse_a = a, coarse_b = b;
  std::array<int, 2> bin{}, middle{};
  for (int axis = 0; axis < 2; ++axis) {
    bin[axis] = divide_up(std::min(a.size[axis], b.size[axis]), coarse_side);
    middle[axis] = static_cast<int>(std::lround(across[axis] / bin[axis]));
    for (Block* block : {&coarse_a, &coarse_b})
      *block = filtered(*block, axis, std::vector<float>(bin[axis], 1), bin[axis]);
  }
  std::vector<Trial> best(a.size[2] + b.size[2] - 2 * fewest_slices + 1);
  for (int y = middle[1] - reach; y <= middle[1] + reach; ++y) {
    heartbeat();
    parallel_for(best.size(), [&](std::size_t i) {
      const int z = static_cast<int>(i) + fewest_slices - b.size[2];
      for (int x = middle[0] - reach; x <= middle[0] + reach; ++x) {
        const double height = correlation(coarse_a, coarse_b, {x, y, z});
        if (height > best[i].height) best[i] = {{x * bin[0], y * bin[1], z}, height};
      }
    });
  }
  return best;
}

}  // namespace

Block changes_along_z(Block block) {
  for (int axis = 0; axis < 2; ++axis) block = filtered(block, axis, {1, 4, 6, 4, 1});
  // Differences first, so that equal slices give exactly 0.
  block = filtered(filtered(block, 2, {-1, 0, 1}), 2, {1, 2, 1});
  std::ranges::replace_if(
      block.values, [](float value) { return !std::isfinite(value); }, 0.0F);
  return block;
}

Box common_box(const Index& a, const Index& b, const Index& shift) {
  Box box;
  for (int axis = 0; axis < 3; ++axis) {
    box.first[axis] = std::max(0, shift[axis]);
    box.size[axis] = std::min(a[axis], shift[axis] + b[axis]) - box.first[axis];
  }
  return box;
}

double correlation(const Block& a, const Block& b, const Index& shift) {
  const auto [first, size] = common_box(a.size, b.size, shift);
  const auto is_sliver = [&](int axis, int side) {
    return 2 * side < std::min(a.size[axis], b.size[axis]);
  };
  if (is_sliver(0, size[0]) || is_sliver(1, size[1]) || size[2] < fewest_slices)
    return std::nan("");
  // A sum for each column lets the compiler use vectors.
  std::vector<float> ab(size[0]), aa(size[0]), bb(size[0]);
  for (int z = 0; z < size[2]; ++z) {
    const auto weight = static_cast<float>(slice_weight(z, size[2]));
    for (int y = first[1]; y < first[1] + size[1]; ++y) {
      const float* p = a.row(y, first[2] + z) + first[0];
      const float* q = b.row(y - shift[1], first[2] + z - shift[2]) + first[0] - shift[0];
      for (int x = 0; x < size[0]; ++x) ab[x] += weight * p[x] * q[x];
      for (int x = 0; x < size[0]; ++x) aa[x] += weight * p[x] * p[x];
      for (int x = 0; x < size[0]; ++x) bb[x] += weight * q[x] * q[x];
    }
  }
  const auto total = [](const auto& sums) {
    return std::accumulate(sums.begin(), sums.end(), 0.0);
  };
  const double scale = std::sqrt(total(aa) * total(bb));
  return scale > 0 ? total(ab) / scale : 0;
}

double noiseless_correlation(const Block& a, const Block& b, const Index& shift) {
  constexpr int lag = 3;
  const Block p = cropped(a, common_box(a.size, b.size, shift));
  const Block q = cropped(b, common_box(b.size, a.size, {-shift[0], -shift[1], -shift[2]}));
  double pq = 0, pp = 0, qq = 0;
  for (const Index aside : {Index{lag, 0, 0}, {-lag, 0, 0}, {0, lag, 0}, {0, -lag, 0}}) {
    pq += correlation(p, q, aside) / 4;
    pp += correlation(p, p, aside) / 4;
    qq += correlation(q, q, aside) / 4;
  }
  // Structure as fine as noise cannot be told from it.
  return pp > 0.2 && qq > 0.2 ? pq / std::sqrt(pp * qq) : 0;
}

Peak climb(const Block& a, const Block& b, Index start) {
  std::map<Index, double> heights;
  for (;;) {
    heartbeat();
    std::vector<Index> around{start};
    for (int i = 0; i < 27; ++i) {
      const Index next{start[0] + i % 3 - 1, start[1] + i / 3 % 3 - 1, start[2] + i / 9 - 1};
      if (next != start) around.push_back(next);
    }
    std::vector<double> found(around.size());
    parallel_for(around.size(), [&](std::size_t i) {
      found[i] = heights.contains(around[i]) ? heights.at(around[i]) : correlation(a, b, around[i]);
    });
    std::size_t best = 0;
    for (std::size_t i = 0; i < around.size(); ++i) {
      heights[around[i]] = found[i];
      if (found[i] > found[best]) best = i;
    }
    if (best == 0) break;
    start = around[best];
  }
  const Index size = common_box(a.size, b.size, start).size;
  return fit_quadric(heights, start, 1.0 * size[0] * size[1] * size[2]);
}

std::vector<Peak> find_peaks(const Block& a, const Block& b, const Vec3& across) {
  constexpr std::size_t most = 8;
  const std::vector<Trial> best = best_at_each_height(a, b, across);
  std::vector<Trial> tops;
  for (std::size_t i = 0; i < best.size(); ++i) {
    const auto is_above = [&](std::size_t j) {
      return j < best.size() && best[j].height > best[i].height;
    };
    if (best[i].height > 0 && !is_above(i - 1) && !is_above(i + 1)) tops.push_back(best[i]);
  }
  std::ranges::stable_sort(tops, std::greater(), &Trial::height);
  tops.resize(std::min(tops.size(), most));
  std::vector<Peak> peaks;
  for (const Trial& top : tops) {
    if (const Peak peak = climb(a, b, top.shift); peak.height > 0) peaks.push_back(peak);
  }
  std::ranges::stable_sort(peaks, std::greater(), &Peak::height);
  return peaks;
}

Index richest_place(const Block& a, const Block& b, const Index& shift) {
  constexpr int cell = 6;
  const auto [first, size] = common_box(a.size, b.size, shift);
  std::map<Index, std::array<double, 2>> detail;
  for (int z = first[2]; z < first[2] + size[2]; ++z) {
    const double weight = slice_weight(z - first[2], size[2]);
    for (int y = first[1]; y + 1 < first[1] + size[1]; ++y) {
      for (int x = first[0]; x + 1 < first[0] + size[0]; ++x) {
        const float* p = a.row(y, z) + x;
        const float* q = b.row(y - shift[1], z - shift[2]) + x - shift[0];
        auto& sums = detail[{x / cell, y / cell, z / cell}];
        sums[0] += weight * (p[1] - p[0]) * (q[1] - q[0]);
        sums[1] += weight * (p[a.size[0]] - p[0]) * (q[b.size[0]] - q[0]);
      }
    }
  }
  const auto richest = std::ranges::max_element(
      detail, {}, [](const auto& entry) { return std::min(entry.second[0], entry.second[1]); });
  if (richest == detail.end()) return first;
  Index place = richest->first;
  for (int& index : place) index = index * cell + cell / 2;
  return place;
}

}  // namespace conecl::regrid
