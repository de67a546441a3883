#include "engine/io/voxel_output.hpp"

#include <deque>

#include "engine/io/atomic_file.hpp"
#include "engine/io/formats/deflate.hpp"
#include "engine/io/input_file.hpp"
#include "host/fail.hpp"

namespace conecl {
namespace {

namespace fs = std::filesystem;

const Format& written_format(const fs::path& path) {
  const Format* format = find_format(path);
  if (format == nullptr || format->header == nullptr) {
    fail("cannot write a volume to {}: its extension must be one of {}", path.string(),
         extension_list(true));
  }
  if (SliceNames::parse(path) && format->header != tiff_header) {
    fail("cannot write {}: numbered slices are TIFF files, as in slice_%04d.tif", path.string());
  }
  return *format;
}

fs::path data_file_beside(fs::path header) { return header.replace_extension(".raw"); }

/// The slices from `first` on that an earlier run left.
Paths existing_slices(const SliceNames& names, int first) {
  Paths files;
  while (is_file(names(first))) files.push_back(names(first++));
  return files;
}

/// Creates the folder of a set of slices if it is missing, and removes it again if it stays empty.
class SliceFolder {
 public:
  explicit SliceFolder(const fs::path& pattern) {
    std::error_code reported_on_writing;
    if (fs::create_directory(pattern.parent_path(), reported_on_writing)) {
      created_ = pattern.parent_path();
    }
  }
  SliceFolder(const SliceFolder&) = delete;
  SliceFolder& operator=(const SliceFolder&) = delete;
  ~SliceFolder() {
    std::error_code not_empty;
    if (!created_.empty()) fs::remove(created_, not_empty);
  }

 private:
  fs::path created_;
};

class FileOutput final : public VoxelOutput {
 public:
  FileOutput(const fs::path& path, const StackInfo& info) : file_(path) {
    const Format& format = written_format(path);
    const bool beside = format.body == Format::Body::beside;
    const std::string header =
        format.header(info, beside ? data_file_beside(path).filename().string() : "");
    require_free_space(path, header.size() + info.grid.voxels() * bytes_per_pixel(info.type));
    if (format.body == Format::Body::gzipped) gzip_.emplace(file_);
    append(std::as_bytes(std::span(header)));
    if (beside) data_.emplace(data_file_beside(path));
  }

  void append(std::span<const std::byte> bytes) override {
    gzip_ ? gzip_->append(bytes) : data_ ? data_->append(bytes) : file_.append(bytes);
  }

  void commit() override {
    if (gzip_) gzip_->finish();
    file_.close();
    if (data_) data_->commit();
    file_.commit();
  }

 private:
  AtomicFile file_;
  std::optional<AtomicFile> data_;
  std::optional<GzipWriter> gzip_;
};

class SliceOutput final : public VoxelOutput {
 public:
  SliceOutput(const fs::path& pattern, SliceNames names, StackInfo info, Observer observer)
      : folder_(pattern),
        names_(std::move(names)),
        info_(std::move(info)),
        observer_(std::move(observer)) {
    constexpr std::uint64_t header_and_last_block = 8192;
    require_free_space(pattern, info_.grid.size[2] * (slice_bytes() + header_and_last_block));
  }

  void append(std::span<const std::byte> slices) override {
    for (; !slices.empty(); slices = slices.subspan(slice_bytes())) {
      const int index = static_cast<int>(files_.size());
      StackInfo slice = info_;
      slice.grid.size[2] = 1;
      slice.grid.origin = info_.grid.position({0, 0, static_cast<double>(index)});
      AtomicFile& file = files_.emplace_back(names_(index));
      file.append(tiff_header(slice, ""));
      file.append(slices.first(slice_bytes()));
      file.close();
    }
  }

  void commit() override {
    for (AtomicFile& file : files_) file.commit();
    // The rest of a taller volume of this name would pass for a part of this one.
    const Paths left_over = existing_slices(names_, info_.grid.size[2]);
    for (const fs::path& file : left_over) {
      if (std::error_code error; !fs::remove(file, error)) {
        fail("cannot remove {}, a slice of an earlier volume: {}", file.string(), error.message());
      }
    }
    if (left_over.empty()) return;
    observer_.note(fmt::format("removed {} slices of the earlier, taller volume, from {} on",
                               left_over.size(), left_over[0].string()));
  }

 private:
  std::size_t slice_bytes() const {
    return info_.grid.slice_voxels() * bytes_per_pixel(info_.type);
  }

  SliceFolder folder_;
  SliceNames names_;
  StackInfo info_;
  Observer observer_;
  std::deque<AtomicFile> files_;
};

}  // namespace

void require_volume_writable(const fs::path& path) {
  if (written_format(path).body == Format::Body::beside) require_writable(data_file_beside(path));
  const std::optional<SliceNames> names = SliceNames::parse(path);
  if (!names) return require_writable(path);
  const SliceFolder folder(path);
  require_writable((*names)(0));
}

std::unique_ptr<VoxelOutput> open_voxel_output(const fs::path& path, const StackInfo& info,
                                               const Observer& observer) {
  if (const auto names = SliceNames::parse(path)) {
    return std::make_unique<SliceOutput>(path, *names, info, observer);
  }
  return std::make_unique<FileOutput>(path, info);
}

std::vector<fs::path> files_replaced_by(const fs::path& path) {
  Paths files{path};
  if (SliceNames::parse(path)) {
    files = find_files(path);
  } else if (written_format(path).body == Format::Body::beside) {
    files.push_back(data_file_beside(path));
  }
  std::erase_if(files, [](const fs::path& file) { return !is_file(file); });
  return files;
}

}  // namespace conecl
