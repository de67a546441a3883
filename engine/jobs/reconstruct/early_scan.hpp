#pragma once

#include <conecl/scan.hpp>
#include <future>
#include <thread>

namespace conecl::jobs {

/// Opens a scan on a thread of its own, while the caller waits for a driver to start.
class EarlyScan {
 public:
  /// With `reads_ahead`, the disk then brings its files into the system's cache until it is taken.
  EarlyScan(const ScanSettings& settings, bool reads_ahead);

  /// Call it once. Waits for the scan, repeats its notes and warnings, and throws its error.
  Scan take(const Observer& observer);

 private:
  struct Message {
    bool is_warning = false;
    std::string text;
  };

  void run(const std::stop_token& stop, const ScanSettings& settings, bool reads_ahead);

  std::vector<Message> messages_;
  std::promise<Scan> opened_;
  std::future<Scan> scan_ = opened_.get_future();
  std::jthread thread_;
};

}  // namespace conecl::jobs
