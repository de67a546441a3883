#include "reconstruction/ct/preprocess/checks/patches.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace conecl::ct {
namespace {

constexpr std::array<std::array<int, 2>, 4> four_ways{{{1, 0}, {-1, 0}, {0, 1}, {0, -1}}};
constexpr std::size_t most_exits = 2000;
constexpr int far_exit = 3;

class PatchFinder {
 public:
  PatchFinder(const PixelMap& map, int columns, int rows)
      : map_(map), rest_(map), columns_(columns), rows_(rows) {}

  std::vector<Patch> find() && {
    add_strips(rows_, columns_, columns_, 1);
    add_strips(columns_, 1, rows_, columns_);
    for (std::uint32_t pixel = 0; pixel < rest_.size(); ++pixel) {
      if (rest_[pixel] != 0) add_connected(pixel);
    }
    for (Patch& patch : patches_) find_exits(patch);
    return std::move(patches_);
  }

 private:
  bool contains(int column, int row) const {
    return column >= 0 && column < columns_ && row >= 0 && row < rows_;
  }

  // Runs of full lines, of which there are `lines`, each `length` pixels long.
  void add_strips(int lines, int line_stride, int length, int stride) {
    bool was_full = false;
    for (int line = 0; line < lines; ++line) {
      bool is_full = true;
      for (int i = 0; i < length && is_full; ++i) {
        is_full = map_[line * line_stride + i * stride] != 0;
      }
      if (is_full && !was_full) patches_.push_back({.is_strip = true});
      was_full = is_full;
      if (!is_full) continue;
      Patch& strip = patches_.back();
      strip.is_border = strip.is_border || line == 0 || line == lines - 1;
      for (int i = 0; i < length; ++i) {
        strip.pixels.push_back(line * line_stride + i * stride);
        rest_[strip.pixels.back()] = 0;
      }
    }
  }

  void add_connected(std::uint32_t seed) {
    Patch patch{.pixels = {seed}};
    rest_[seed] = 0;
    for (std::size_t done = 0; done < patch.pixels.size(); ++done) {
      const int column = patch.pixels[done] % columns_, row = patch.pixels[done] / columns_;
      for (const auto& [right, down] : four_ways) {
        const int next = (row + down) * columns_ + column + right;
        if (!contains(column + right, row + down)) {
          patch.is_border = true;
        } else if (std::exchange(rest_[next], 0) != 0) {
          patch.pixels.push_back(next);
        }
      }
    }
    patches_.push_back(std::move(patch));
  }

  void find_exits(Patch& patch) const {
    std::vector<Exit> all;
    for (const std::uint32_t pixel : patch.pixels) {
      const int column = pixel % columns_, row = pixel / columns_;
      for (const auto& [right, down] : four_ways) {
        if (!contains(column + right, row + down)) continue;
        const std::size_t near = (row + down) * columns_ + column + right;
        if (map_[near] != 0) continue;
        const std::size_t far = std::clamp(row + far_exit * down, 0, rows_ - 1) * columns_ +
                                std::clamp(column + far_exit * right, 0, columns_ - 1);
        all.push_back({near, map_[far] != 0 ? near : far});
      }
    }
    // An odd step takes exits on both sides of a line.
    const std::size_t step = all.size() / most_exits | 1;
    for (std::size_t i = 0; i < all.size(); i += step) patch.exits.push_back(all[i]);
  }

  const PixelMap& map_;
  PixelMap rest_;  ///< What no patch holds yet.
  int columns_;
  int rows_;
  std::vector<Patch> patches_;
};

}  // namespace

std::vector<Patch> find_patches(const PixelMap& map, int columns, int rows) {
  return PatchFinder(map, columns, rows).find();
}

}  // namespace conecl::ct
