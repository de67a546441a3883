// Preloaded into conecl, this causes the fault named in FAULT when the program is about to write to
// a draft and has already written FAULT_AFTER bytes there. So no test depends on timing.
//
//   full       that write and all later ones find the disk full
//   unsynced   the same, and no write ever reaches the disk
//   device     every later kernel launch fails
//   interrupt, terminate   the signal arrives
//   twice      two interrupts arrive, once some slices are on record
//   kill       SIGKILL arrives, likewise
//   run        the shell runs FAULT_COMMAND meanwhile
//
// FAULT=cache instead makes every write below a folder named full-cache find the disk full.
// With FAULT_RANK, it strikes only that rank of an mpirun, once the others have slices on record.

#include <dlfcn.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <mutex>
#include <string>

namespace {

namespace fs = std::filesystem;

std::atomic<bool> struck = false;

std::string variable(const char* name) {
  const char* const value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool fault_is(const char* name) {
  return variable("FAULT") == name && variable("FAULT_RANK") == variable("OMPI_COMM_WORLD_RANK");
}

template <typename Function>
Function* original(Function* /*ours*/, const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

void await_record(const fs::path& attempt) {
  for (int waited_ms = 0; waited_ms < 60000; waited_ms += 10, usleep(10000)) {
    for (const auto& entry : fs::directory_iterator(attempt)) {
      if (entry.path().filename().string().starts_with("kept-")) return;
    }
  }
}

void strike(const fs::path& attempt) {
  const bool among_ranks = fault_is("full") && !variable("FAULT_RANK").empty();
  if (among_ranks || fault_is("twice") || fault_is("kill")) await_record(attempt);
  if (fault_is("kill")) std::raise(SIGKILL);
  if (fault_is("terminate")) std::raise(SIGTERM);
  if (fault_is("interrupt") || fault_is("twice")) std::raise(SIGINT);
  if (fault_is("twice")) std::raise(SIGINT);
  if (fault_is("run")) {
    [[maybe_unused]] const int status =
        std::system(("unset FAULT; " + variable("FAULT_COMMAND")).c_str());
  }
}

/// Whether the write is to fail.
bool count_write(int descriptor, std::size_t bytes) {
  static std::mutex mutex;
  static long long written = 0;
  std::error_code unnamed;
  const fs::path file = fs::read_symlink("/proc/self/fd/" + std::to_string(descriptor), unnamed);
  if (file.string().find(".draft/") == std::string::npos || file.extension() == ".partial") {
    return false;
  }
  const std::lock_guard lock(mutex);
  if (written >= std::atoll(variable("FAULT_AFTER").c_str()) && !struck.exchange(true)) {
    strike(file.parent_path());
  }
  written += static_cast<long long>(bytes);
  return struck && (fault_is("full") || fault_is("unsynced"));
}

bool is_in_full_cache(int descriptor) {
  if (!fault_is("cache")) return false;
  std::error_code unnamed;
  const fs::path file = fs::read_symlink("/proc/self/fd/" + std::to_string(descriptor), unnamed);
  return file.string().find("/full-cache/") != std::string::npos;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,readability-identifier-naming)
extern "C" ssize_t pwrite(int descriptor, const void* data, size_t bytes, off_t offset) {
  if (is_in_full_cache(descriptor) || count_write(descriptor, bytes)) return errno = ENOSPC, -1;
  return original(pwrite, "pwrite")(descriptor, data, bytes, offset);
}

extern "C" ssize_t write(int descriptor, const void* data, size_t bytes) {
  if (is_in_full_cache(descriptor)) return errno = ENOSPC, -1;
  static auto* const next = original(write, "write");
  return next(descriptor, data, bytes);
}

extern "C" int fdatasync(int descriptor) {
  // Only the voxels are lost, so a record that did not wait for them would still be written.
  std::error_code unnamed;
  const fs::path file = fs::read_symlink("/proc/self/fd/" + std::to_string(descriptor), unnamed);
  if (fault_is("unsynced") && file.filename() != "resume.txt") return errno = EIO, -1;
  return original(fdatasync, "fdatasync")(descriptor);
}

extern "C" std::int32_t clEnqueueNDRangeKernel(void* queue, void* kernel, std::uint32_t dimensions,
                                               const size_t* offset, const size_t* global,
                                               const size_t* local, std::uint32_t waits,
                                               const void* wait_list, void* event) {
  constexpr std::int32_t device_not_available = -2;
  if (struck && fault_is("device")) return device_not_available;
  return original(clEnqueueNDRangeKernel, "clEnqueueNDRangeKernel")(
      queue, kernel, dimensions, offset, global, local, waits, wait_list, event);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name,readability-identifier-naming)
