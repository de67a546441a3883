#pragma once

#include "host/platform/file.hpp"

namespace conecl {
inline namespace base {

/// A file being written for the output `name`. Its calls are those of platform::File, and throw an
/// Error that names the output.
class OutputFile {
 public:
  using Mode = platform::File::Mode;
  using Lock = platform::File::Lock;

  OutputFile(std::filesystem::path path, Mode mode, std::filesystem::path name);

  const std::filesystem::path& path() const { return path_; }
  void write_at(std::uint64_t offset, std::span<const std::byte> bytes) const {
    check(file_.write_at(offset, bytes));
  }
  void resize(std::uint64_t bytes) const { check(file_.resize(bytes)); }
  void sync() const { check(file_.sync()); }
  void flush() const { check(file_.flush()); }
  Lock try_lock() const { return file_.try_lock(path_); }

 private:
  void check(std::error_code error) const;

  std::filesystem::path path_;
  std::filesystem::path name_;
  platform::File file_;
};

/// Gives `file` the permissions of `replaced`, if that exists and the file system has permissions.
void copy_permissions(const std::filesystem::path& replaced, const std::filesystem::path& file);

/// Gives a file the name `to` in one step, with the permissions of any file that it replaces.
/// Throws Error.
void move_into_place(const std::filesystem::path& from, const std::filesystem::path& to);

}  // namespace base
}  // namespace conecl
