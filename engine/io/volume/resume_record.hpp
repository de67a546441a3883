#pragma once

#include <conecl/range.hpp>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "host/base/paths.hpp"

namespace conecl::io {

/// All that the voxels of a job depend on, by name.
struct JobFingerprint {
  std::map<std::string, std::string> settings;
  std::map<std::string, std::string> inputs;
  /// Whether a setting that a draft stores with another text still has the same value. A setting
  /// that is not set has an empty text. Without this, the texts must be equal.
  std::function<bool(const std::string& name, const std::string& stored, const std::string& now)>
      equivalent;
  /// Whether the slices of a draft with these settings are of no use, although its job is the same.
  std::function<bool(const std::map<std::string, std::string>& stored)> is_outdated;

  /// Notes a file's length and time of change.
  void add_input(const std::string& name, const fs::path& file);
};

/// The files that let an attempt be resumed: its fingerprint, written once, and an empty marker
/// file for each range of slices that is on the disk. A marker appears whole or not at all, needs
/// no room on a full disk, and several machines can add theirs at once.
class ResumeRecord {
 public:
  explicit ResumeRecord(fs::path attempt) : folder_(std::move(attempt)) {}

  void begin(const JobFingerprint& fingerprint) const;
  /// Throws Error, naming what differs, unless the attempt was begun with this fingerprint.
  void require_same(const JobFingerprint& fingerprint) const;
  bool is_outdated(const JobFingerprint& fingerprint) const;

  std::vector<Range> kept() const;
  /// The slices themselves must be on the disk already.
  void keep(const std::vector<Range>& ranges) const;
  void forget(Range slices) const;

  /// Where a solver keeps its checkpoint, as it has no finished slices until its end.
  fs::path solver_file() const { return folder_ / "solver.bin"; }
  bool has_work() const;

 private:
  fs::path fingerprint_file() const { return folder_ / "resume.txt"; }
  fs::path marker_of(Range slices) const;

  fs::path folder_;
};

}  // namespace conecl::io
