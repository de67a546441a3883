#include <algorithm>
#include <conecl/projections.hpp>
#include <cstring>

#include "host/base/fail.hpp"
#include "host/threads/parallel.hpp"

namespace conecl {
namespace {

// Passes on every question that a derived class does not answer itself.
class WrappedSource : public ProjectionSource {
 public:
  explicit WrappedSource(std::shared_ptr<const ProjectionSource> source)
      : source_(std::move(source)) {}

  StackShape shape() const override { return source_->shape(); }
  bool reads_whole_views() const override { return source_->reads_whole_views(); }
  int original_view(int view) const override { return source_->original_view(view); }
  int original_views() const override { return source_->original_views(); }

 protected:
  const ProjectionSource& source() const { return *source_; }

 private:
  std::shared_ptr<const ProjectionSource> source_;
};

class TurnedSource final : public WrappedSource {
 public:
  TurnedSource(std::shared_ptr<const ProjectionSource> stored, int turns)
      : WrappedSource(std::move(stored)), stored_(source().shape()), turns_(turns) {}

  StackShape shape() const override {
    StackShape shape = stored_;
    if (turns_ != 2) std::swap(shape.columns, shape.rows);
    return shape;
  }

  // Views in memory are turned again faster than a disk would give them back.
  bool reads_whole_views() const override {
    return dynamic_cast<const MemorySource*>(&source()) == nullptr;
  }

  void read(int view, Range rows, std::span<std::byte> out) const override {
    Pixels stored(stored_.type, stored_.view_pixels());
    source().read(view, {0, stored_.rows}, stored.bytes());
    visit_pixel_type(stored_.type, [&](auto zero) {
      turn(std::as_const(stored).as<decltype(zero)>().data(), rows, out.data());
    });
  }

 private:
  template <typename T>
  void turn(const T* stored, Range rows, std::byte* out) const {
    // Where turned pixel (0, 0) is stored, and how far one turned column or row moves from there.
    const std::ptrdiff_t width = stored_.columns;
    const std::ptrdiff_t last_row = (stored_.rows - 1) * width;
    const auto start = turns_ == 1 ? last_row : turns_ == 2 ? last_row + width - 1 : width - 1;
    const auto column_stride = turns_ == 1 ? -width : turns_ == 2 ? -1 : width;
    const auto row_stride = turns_ == 1 ? 1 : turns_ == 2 ? -width : -1;
    const std::ptrdiff_t columns = shape().columns;
    constexpr std::ptrdiff_t strip = 32;  // Narrow enough for the strided reads to stay in cache.
    for (std::ptrdiff_t left = 0; left < columns; left += strip) {
      for (int row = 0; row < rows.count; ++row) {
        const T* from = stored + start + (rows.first + row) * row_stride;
        for (auto column = left; column < std::min(left + strip, columns); ++column) {
          std::memcpy(out + (row * columns + column) * sizeof(T), from + column * column_stride,
                      sizeof(T));
        }
      }
    }
  }

  StackShape stored_;
  int turns_;
};

class MirroredSource final : public WrappedSource {
 public:
  using WrappedSource::WrappedSource;

  void read(int view, Range rows, std::span<std::byte> out) const override {
    const StackShape stack = shape();
    // `out` may be staging memory, which is slow to read back.
    Pixels stored(stack.type, static_cast<std::size_t>(stack.columns) * rows.count);
    source().read(view, rows, stored.bytes());
    visit_pixel_type(stack.type, [&](auto zero) {
      const auto pixels = stored.as<decltype(zero)>();
      for (std::size_t first = 0; first < pixels.size(); first += stack.columns) {
        std::ranges::reverse(pixels.subspan(first, stack.columns));
      }
    });
    streaming_copy(stored.bytes(), out.data());
  }
};

class SelectedSource final : public WrappedSource {
 public:
  SelectedSource(std::shared_ptr<const ProjectionSource> all, std::vector<int> views)
      : WrappedSource(std::move(all)), views_(std::move(views)) {}

  StackShape shape() const override {
    StackShape shape = source().shape();
    shape.views = static_cast<int>(views_.size());
    return shape;
  }
  void read(int view, Range rows, std::span<std::byte> out) const override {
    source().read(views_.at(view), rows, out);
  }
  int original_view(int view) const override { return source().original_view(views_.at(view)); }

 private:
  std::vector<int> views_;
};

}  // namespace

MemorySource::MemorySource(std::span<const std::byte> pixels, const StackShape& shape)
    : pixels_(pixels), shape_(shape) {
  if (shape.views < 1 || shape.columns < 1 || shape.rows < 1 ||
      pixels.size() != shape.row_bytes() * shape.rows * shape.views) {
    fail("an array of {} bytes is not {} views of {} x {} {} pixels", pixels.size(), shape.views,
         shape.columns, shape.rows, to_string(shape.type));
  }
}

void MemorySource::read(int view, Range rows, std::span<std::byte> out) const {
  const std::size_t first_row = static_cast<std::size_t>(view) * shape_.rows + rows.first;
  streaming_copy(pixels_.subspan(first_row * shape_.row_bytes(), out.size()), out.data());
}

std::shared_ptr<const ProjectionSource> turned(std::shared_ptr<const ProjectionSource> source,
                                               int quarter_turns) {
  const int turns = (quarter_turns % 4 + 4) % 4;
  if (turns == 0) return source;
  return std::make_shared<TurnedSource>(std::move(source), turns);
}

std::shared_ptr<const ProjectionSource> mirrored(std::shared_ptr<const ProjectionSource> source) {
  return std::make_shared<MirroredSource>(std::move(source));
}

std::shared_ptr<const ProjectionSource> selected(std::shared_ptr<const ProjectionSource> source,
                                                 std::vector<int> views) {
  const int count = source->shape().views;
  if (views.empty()) fail("none of the {} views is selected", count);
  for (const int view : views) {
    if (view < 0 || view >= count) fail("there is no view {}; they are 0 to {}", view, count - 1);
  }
  return std::make_shared<SelectedSource>(std::move(source), std::move(views));
}

}  // namespace conecl
