// A format that is a folder needs nothing but a layout and a stack of its own.

#include "engine/io/formats/formats.hpp"
#include "engine/io/scan/scan_images.hpp"
#include "engine/io/volume/volume_draft.hpp"
#include "host/files/atomic_file.hpp"
#include "tests/engine/io/samples.hpp"

namespace conecl::test {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t slice_bytes = 6;

std::span<const std::byte> as_voxels(std::string_view text) {
  return std::as_bytes(std::span(text));
}

/// A folder with a file for each slice of 3 x 2 bytes, named by its number.
class FolderStack final : public io::Stack {
 public:
  FolderStack(const io::StackInfo& header, fs::path folder)
      : Stack(header), folder_(std::move(folder)) {}

 private:
  void decode(int page, Range rows, std::span<std::byte> out) const override {
    const std::string slice = read_file(folder_ / std::to_string(page));
    std::ranges::copy(as_voxels(slice).subspan(std::size_t{3} * rows.first, out.size()),
                      out.begin());
  }

  fs::path folder_;
};

class FolderOutput final : public io::VoxelOutput {
 public:
  FolderOutput(io::VolumeTarget target, const fs::path& attempt)
      : target_(std::move(target)), folder_(attempt / "chunks") {
    fs::create_directory(folder_);
  }

  void write(int first_slice, std::span<const std::byte> voxels) override {
    for (int slice = first_slice; !voxels.empty(); ++slice, voxels = voxels.subspan(slice_bytes)) {
      chunk(slice).write_at(0, voxels.first(slice_bytes));
    }
  }
  void read(int first_slice, std::span<std::byte> voxels) const override {
    FolderStack(target_.info, folder_).read_images(first_slice, voxels);
  }
  void sync(const std::vector<Range>& ranges) override {
    for (const Range slices : ranges) {
      for (int slice = slices.first; slice < slices.end(); ++slice) chunk(slice).sync();
    }
  }
  bool holds(Range slices) const override {
    return fs::exists(folder_ / std::to_string(slices.end() - 1));
  }
  void commit(const Observer& /*observer*/) override {
    fs::remove_all(target_.path);
    fs::rename(folder_, target_.path);
  }

 private:
  OutputFile chunk(int slice) const {
    return {folder_ / std::to_string(slice), OutputFile::Mode::create, target_.path};
  }

  io::VolumeTarget target_;
  fs::path folder_;
};

class FolderLayout final : public io::VolumeLayout {
 public:
  std::uint64_t needed = 1 << 16;

  void require_writable(const fs::path& name) const override {
    conecl::require_writable(hidden_beside(name, "trial"));
  }
  Paths replaced_files(const fs::path& name) const override { return io::list_files(name); }
  std::uint64_t room(const io::VolumeTarget& /*target*/) const override { return needed; }
  fs::path draft_folder(const io::VolumeTarget& target) const override {
    return hidden_beside(target.path, "draft");
  }
  std::unique_ptr<io::VoxelOutput> open(const io::VolumeTarget& target,
                                        const fs::path& attempt) const override {
    return std::make_unique<FolderOutput>(target, attempt);
  }
};

TEST_CASE("a format that is a folder is written, resumed, replaced and read as projections") {
  const ScratchFolder folder;
  FolderLayout layout;
  const io::VolumeTarget target{
      .path = folder / "v.chunks", .info = {{{{3, 2, 3}}, PixelType::uint8}}, .layout = &layout};
  const auto stored = [&] {
    const Pixels all = FolderStack(target.info, target.path).read_all();
    return bytes_of(all);
  };
  const io::JobFingerprint fingerprint{{{"size", "3"}}};
  io::VolumeDraft(target, fingerprint, false, {}).write(2, as_voxels("mnopqr"));
  CHECK_FALSE(fs::exists(target.path));
  {
    io::VolumeDraft draft(target, fingerprint, true, {});
    REQUIRE(draft.missing().size() == 1);
    CHECK(draft.missing()[0].count == 2);
    draft.write(0, as_voxels("abcdefghijkl"));
    draft.commit({});
  }
  CHECK(stored() == "abcdefghijklmnopqr");

  const auto writer = io::open_ordered_writer(target, {});
  writer->write(0, as_voxels("ABCDEFGHIJKLMNOPQR"));
  CHECK(stored() == "abcdefghijklmnopqr");
  writer->finish();
  CHECK(stored() == "ABCDEFGHIJKLMNOPQR");
  CHECK(std::distance(fs::directory_iterator(folder.path()), {}) == 1);

  const auto views =
      io::as_projections(std::make_shared<FolderStack>(target.info, target.path), 2, {});
  CHECK(read_rows(*views, 1, {1, 1}) == std::vector<float>{'J', 'K', 'L'});

  layout.needed = std::uint64_t{1} << 62;
  check_mentions(error_of([&] { io::open_ordered_writer(target, {}); }), "v.chunks needs");
}

TEST_CASE("numbered slices are a row of the table, which only writes") {
  CHECK(io::joins_parts("out/s_%04d.TIFF"));
  CHECK_FALSE(io::joins_parts("out/s.tif"));
  CHECK_FALSE(io::joins_parts("mesh.stl"));
  CHECK(io::names_only_volumes("s_%d.tif"));
  CHECK_FALSE(io::names_only_volumes("s.tif"));
  CHECK(io::find_format("s_%d.tif") == io::find_format("s.tif"));
  CHECK(io::find_format(".tif") == nullptr);
}

}  // namespace
}  // namespace conecl::test
