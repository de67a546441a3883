#include <conecl/volume_io.hpp>

#include "engine/io/formats/formats.hpp"
#include "engine/io/image_sets.hpp"
#include "engine/io/input_file.hpp"
#include "host/fail.hpp"
#include "host/parallel.hpp"

namespace conecl {
namespace {

namespace fs = std::filesystem;

Paths slice_files(const fs::path& path) {
  if (is_folder(path)) return main_image_set(find_image_sets(list_files(path)), path).files;
  if (is_file(path) || !is_pattern(path.filename().string())) return {path};
  Paths files = find_files(path);
  if (files.empty()) fail("no file matches {}", path.string());
  return files;
}

StackPointer open_slices(const fs::path& path) {
  const Paths files = slice_files(path);
  if (const auto fault = numbering_fault(files)) {
    fail("{}: {}, so the slices after it would be out of place", path.string(), *fault);
  }
  StackPointer stack = open_series(files);
  about(path, [&] { validate(stack->info().grid); });
  return stack;
}

class StackReader final : public VolumeReader {
 public:
  explicit StackReader(StackPointer stack) : stack_(std::move(stack)) {}

  const VolumeInfo& info() const override { return stack_->info(); }

  void read(int first_slice, std::span<float> voxels) const override {
    const Grid& grid = info().grid;
    const std::size_t count = grid.slice_voxels();
    const std::size_t slices = voxels.size() / count;
    if (first_slice < 0 || voxels.size() % count != 0 ||
        std::cmp_greater(first_slice + slices, grid.size[2])) {
      fail("{} voxels from slice {} on are not whole slices of a volume of {} x {} x {}",
           voxels.size(), first_slice, grid.size[0], grid.size[1], grid.size[2]);
    }
    parallel_for(slices, [&](std::size_t i) {
      stack_->read_values(first_slice + i, {0, grid.size[1]}, voxels.subspan(i * count, count));
    });
  }

 private:
  StackPointer stack_;
};

}  // namespace

bool is_volume_path(const fs::path& path) {
  const Format* format = find_format(path);
  return format != nullptr && (format->header != nullptr || format->open == open_headed_raw);
}

std::unique_ptr<VolumeReader> open_volume(const fs::path& path) {
  return std::make_unique<StackReader>(open_slices(path));
}

VolumeInfo read_volume_info(const fs::path& path) { return open_volume(path)->info(); }

Volume read_volume(const fs::path& path) {
  const StackPointer stack = open_slices(path);
  return {stack->info().grid, stack->read_all()};
}

}  // namespace conecl
