#pragma once

#include <conecl/image.hpp>
#include <conecl/observer.hpp>
#include <conecl/projections.hpp>
#include <conecl/scan_settings.hpp>

#include "engine/io/volume/draft_folder.hpp"
#include "host/files/scratch_folder.hpp"

namespace conecl::jobs {

/// Reads these views on all cores, and hands each to `take` from one of them.
void read_views(const ProjectionSource& source, Range views,
                const std::function<void(int view, const Image& image)>& take,
                const Observer& observer);

/// A folder that gets TIFF images and their scan.toml, all at once in commit. That file starts with
/// `mark`, and only a scan with the same mark is replaced.
class ScanFolder {
 public:
  ScanFolder(const std::filesystem::path& folder, std::string mark, const StackShape& shape);

  std::filesystem::path images() const { return absolute(folder_) / "proj_*.tif"; }
  std::filesystem::path scan_file() const { return folder_ / "scan.toml"; }
  const Paths& replaced_files() const { return replaced_; }

  /// Several threads may write at once.
  void write(int view, const Image& image) const;
  void commit(const ScanSettings& settings);

 private:
  std::filesystem::path folder_;
  std::string mark_;
  int views_;
  Paths replaced_;
  io::DraftFolder held_;
  ScratchFolder draft_;
};

}  // namespace conecl::jobs
