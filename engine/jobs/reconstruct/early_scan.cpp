#include "engine/jobs/reconstruct/early_scan.hpp"

#include <conecl/error.hpp>

#include "host/platform/file.hpp"
#include "host/threads/heartbeat.hpp"

namespace conecl::jobs {
namespace {

void read_ahead(const std::vector<std::filesystem::path>& paths, const std::stop_token& stop) {
  constexpr std::uint64_t piece = 128 << 10;  // Linux may drop the rest of a larger request.
  for (const std::filesystem::path& path : paths) {
    platform::File file;
    if (stop.stop_requested() || file.open(path, platform::File::Mode::read)) return;
    const std::uint64_t size = file.size().value_or(0);
    for (std::uint64_t offset = 0; offset < size && !stop.stop_requested(); offset += piece)
      file.read_ahead(offset, piece);
  }
}

}  // namespace

EarlyScan::EarlyScan(const ScanSettings& settings, bool reads_ahead)
    : thread_([this, settings, reads_ahead](const std::stop_token& stop) {
        run(stop, settings, reads_ahead);
      }) {}

void EarlyScan::run(const std::stop_token& stop, const ScanSettings& settings, bool reads_ahead) {
  const Observer keeping{.on_note =
                             [this](const std::string& text) {
                               messages_.push_back({false, text});
                             },
                         .on_warning =
                             [this](const std::string& text) {
                               messages_.push_back({true, text});
                             },
                         .on_progress =
                             [&stop](double /*share*/) {
                               if (stop.stop_requested())
                                 throw Error("the scan is no longer needed");
                             }};
  std::vector<std::filesystem::path> files;
  try {
    const Heartbeat beating(keeping);
    Scan scan = open_scan(settings, keeping);
    if (reads_ahead) files = scan.input_files;
    opened_.set_value(std::move(scan));
  } catch (...) {
    return opened_.set_exception(std::current_exception());
  }
  read_ahead(files, stop);
}

Scan EarlyScan::take(const Observer& observer) {
  while (scan_.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready) heartbeat();
  thread_.request_stop();
  for (const auto& [is_warning, text] : messages_)
    is_warning ? observer.warn(text) : observer.note(text);
  return scan_.get();
}

}  // namespace conecl::jobs
