#include "engine/jobs/scan_folder.hpp"

#include <algorithm>
#include <conecl/image_io.hpp>
#include <fstream>

#include "host/base/fail.hpp"
#include "host/base/ranges.hpp"
#include "host/files/atomic_file.hpp"
#include "host/threads/heartbeat.hpp"
#include "host/threads/parallel.hpp"

namespace conecl::jobs {
namespace {

namespace fs = std::filesystem;

// Creates the folder, and returns the files of an earlier scan with this mark. Other files with
// such names are an Error.
Paths make_room(const fs::path& folder, const std::string& mark, const StackShape& shape) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) fail("cannot create the folder {}: {}", folder.string(), error.message());
  Paths files;
  bool all_numbered = true;
  for (const auto& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename().string();
    if (name == "scan.toml" || (name.starts_with("proj_") && name.ends_with(".tif"))) {
      files.push_back(entry.path());
      all_numbered = all_numbered && (name == "scan.toml" ||
                                      name.find_first_not_of("0123456789", 5) == name.size() - 4);
    }
  }
  std::string first_line;
  std::getline(std::ifstream(folder / "scan.toml"), first_line);
  if (!files.empty() && (first_line != mark || !all_numbered)) {
    fail("{} already holds files that this command did not make; choose another folder",
         folder.string());
  }
  for (const fs::path& file : files) file_behind(file);  // Any may be write-protected.
  require_free_space(folder / "scan.toml", shape.row_bytes() * shape.rows * shape.views);
  return files;
}

std::string view_name(int view) { return fmt::format("proj_{:04}.tif", view); }

}  // namespace

void read_views(const ProjectionSource& source, Range views,
                const std::function<void(int view, const Image& image)>& take,
                const Observer& observer) {
  const StackShape shape = source.shape();
  // Large views are shared out in bands, so that a batch is short and progress is heard.
  const std::vector<Range> bands =
      cut_into({0, shape.rows},
               source.reads_whole_views() ? shape.rows : std::max(1, (1 << 16) / shape.columns));
  const int batch =
      std::clamp<int>(std::size_t{16} * host_threads() / bands.size(), 1, views.count);
  for (const Range some : cut_into(views, batch)) {
    observer.progress(1.0 * (some.first - views.first) / views.count);
    parallel_for(some.count, [&](std::size_t i) {
      const int view = some.first + static_cast<int>(i);
      Image image{shape.columns, shape.rows, Pixels(shape.type, shape.view_pixels())};
      parallel_for(bands.size(), [&](std::size_t band) {
        heartbeat();
        const Range rows = bands[band];
        source.read(view, rows,
                    image.pixels.bytes().subspan(rows.first * shape.row_bytes(),
                                                 rows.count * shape.row_bytes()));
      });
      take(view, image);
    });
  }
  observer.progress(1);
}

ScanFolder::ScanFolder(const fs::path& folder, std::string mark, const StackShape& shape)
    : folder_(folder),
      mark_(std::move(mark)),
      views_(shape.views),
      replaced_(make_room(folder, mark_, shape)),
      held_(folder / ".scan.draft", folder),
      draft_(held_.start_over()) {}

void ScanFolder::write(int view, const Image& image) const {
  write_image(draft_ / view_name(view), image);
}

void ScanFolder::commit(const ScanSettings& settings) {
  AtomicFile file(scan_file());
  file.append(fmt::format("{}\n\n{}", mark_, to_toml(settings, absolute(folder_))));
  // The earlier scan file goes first, so that it is never read with a mixture of views.
  file.remove_earlier();
  for (const fs::path& old : replaced_) {
    if (old.extension() == ".toml") continue;
    copy_permissions(old, draft_.path() / old.filename());
    fs::remove(old);
  }
  for (int view = 0; view < views_; ++view)
    move_into_place(draft_ / view_name(view), folder_ / view_name(view));
  file.commit();
}

}  // namespace conecl::jobs
