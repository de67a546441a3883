#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string_view>

namespace conecl {

/// A file that is written under a hidden name beside its target, and takes the target's name in
/// commit. Without that it is removed, and an earlier file of that name stays as it was.
class AtomicFile {
 public:
  explicit AtomicFile(std::filesystem::path target);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void append(std::span<const std::byte> bytes);
  void append(std::string_view text) { append(std::as_bytes(std::span(text))); }
  /// Ends writing but stays hidden, so that a set of files can appear together.
  void close();
  void commit();

 private:
  std::filesystem::path target_;
  std::filesystem::path hidden_;
  int descriptor_ = -1;
};

/// The file appears only when whole.
void write_text_file(const std::filesystem::path& path, std::string_view text);

/// Throws Error unless a file can be written under this name.
void require_writable(const std::filesystem::path& path);
/// Throws Error unless the disk that `path` would be on has this much room.
void require_free_space(const std::filesystem::path& path, std::uint64_t bytes);

}  // namespace conecl
