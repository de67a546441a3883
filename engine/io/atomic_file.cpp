#include "engine/io/atomic_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <random>
#include <system_error>
#include <utility>

#include "host/fail.hpp"
#include "host/text.hpp"

namespace conecl {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail_to_write(const fs::path& path) {
  const int cause = errno;
  fail("cannot write {}: {}", path.string(), std::generic_category().message(cause));
}

}  // namespace

AtomicFile::AtomicFile(fs::path target) : target_(std::move(target)) {
  std::error_code ignored;
  // Renaming would replace a link, and leave the file that it names as it was.
  if (fs::is_symlink(target_, ignored) && fs::exists(target_, ignored))
    target_ = fs::canonical(target_);
  const fs::path folder = target_.parent_path();
  if (!folder.empty() && !fs::is_directory(folder, ignored)) {
    fail("cannot write {}: there is no folder {}; create it first", target_.string(),
         folder.string());
  }
  // Renaming would replace a device or a pipe with a plain file.
  if (fs::exists(target_, ignored) && !fs::is_regular_file(target_, ignored)) {
    fail("cannot write {}: it is a folder or a device; give a file's name", target_.string());
  }
  hidden_ = folder / fmt::format(".{}.{:08x}.partial", target_.filename().string().substr(0, 200),
                                 std::random_device{}());
  descriptor_ = ::open(hidden_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor_ < 0) fail_to_write(target_);
}

AtomicFile::~AtomicFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
  if (!hidden_.empty()) ::unlink(hidden_.c_str());
}

void AtomicFile::append(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail_to_write(target_);
    if (written > 0) bytes = bytes.subspan(written);
  }
}

void AtomicFile::close() {
  // A network file system may report a full disk only now.
  if (descriptor_ >= 0 && ::close(std::exchange(descriptor_, -1)) != 0) fail_to_write(target_);
}

void AtomicFile::commit() {
  close();
  if (::rename(hidden_.c_str(), target_.c_str()) != 0) fail_to_write(target_);
  hidden_.clear();
}

void write_text_file(const fs::path& path, std::string_view text) {
  AtomicFile file(path);
  file.append(text);
  file.commit();
}

void require_writable(const fs::path& path) { const AtomicFile trial(path); }

void require_free_space(const fs::path& path, std::uint64_t bytes) {
  std::error_code unknown;
  const fs::space_info disk = fs::space(fs::absolute(path).parent_path(), unknown);
  // Some network and virtual file systems report no sizes; there a full disk shows on writing.
  if (unknown || disk.capacity == 0 || disk.available >= bytes) return;
  fail("{} needs {}, but its disk has {} free. Make room, or choose a smaller volume",
       path.string(), format_bytes(bytes), format_bytes(disk.available));
}

}  // namespace conecl
