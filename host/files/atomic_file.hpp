#pragma once

#include <memory>
#include <string_view>

#include "host/files/output_file.hpp"

namespace conecl {
inline namespace base {

/// A file that is written under a hidden name beside its target, and takes the target's name in
/// commit. Without that it is removed, and an earlier file of that name stays as it was. What a
/// killed process leaves is removed by the next that writes the same target.
class AtomicFile {
 public:
  explicit AtomicFile(const std::filesystem::path& target);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void append(std::span<const std::byte> bytes);
  void append(std::string_view text) { append(std::as_bytes(std::span(text))); }
  void sync() { hidden_->sync(); }
  /// Removes the earlier file ahead of commit, and keeps its permissions for the new one.
  void remove_earlier();
  void commit();

 private:
  std::filesystem::path target_;
  std::unique_ptr<OutputFile> hidden_;
  std::uint64_t length_ = 0;
};

/// The file appears only when whole.
void write_text_file(const std::filesystem::path& path, std::string_view text);

/// The file that a link names, and any other path as it is.
std::filesystem::path linked_file(const std::filesystem::path& path);
/// The linked_file that writing to `path` replaces. Throws Error if its folder is missing, if its
/// name is too long, or if it is not a plain file or is write-protected.
std::filesystem::path file_behind(const std::filesystem::path& path);
/// ".v.mha.ENDING" beside "v.mha". A very long name is shortened.
std::filesystem::path hidden_beside(const std::filesystem::path& file, std::string_view ending);

/// Throws Error unless a file can be written under this name.
void require_writable(const std::filesystem::path& path);
/// Throws Error unless the disk that `path` would be on has this much room.
void require_free_space(const std::filesystem::path& path, std::uint64_t bytes);

}  // namespace base
}  // namespace conecl
