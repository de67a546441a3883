#pragma once

#include <conecl/observer.hpp>
#include <optional>

#include "host/base/stopwatch.hpp"

namespace conecl {
inline namespace base {

/// An observer cancels by throwing from a progress report. While this lives, steps on its thread
/// that lie too deep to know their share call heartbeat(), which repeats the latest report.
class Heartbeat {
 public:
  /// `observer` must outlive it. One that takes no progress leaves an outer Heartbeat in force.
  explicit Heartbeat(const Observer& observer);
  Heartbeat(const Heartbeat&) = delete;
  Heartbeat& operator=(const Heartbeat&) = delete;
  ~Heartbeat();

  /// Progress goes through this one, so that it can be repeated.
  const Observer& observer() const { return relay_; }
  /// Whether heartbeat() on this thread can cancel anything.
  static bool is_heard();

 private:
  friend void heartbeat();

  const Observer& listener_;
  Observer relay_;
  Heartbeat* outer_;
  double share_ = 0;
  std::optional<Stopwatch> since_beat_;
};

/// Throws what the observer throws. It reports at most ten times a second, so it is cheap.
void heartbeat();

/// The same for one of many steps that take nanoseconds.
inline void heartbeat_at(std::size_t step) {
  if (step % (1 << 16) == 0) heartbeat();
}

/// Runs `work`, which cannot be stopped, on another thread while this one beats. If that throws,
/// the work ends by itself later, so it must own all that it uses.
void run_abandonably(std::function<void()> work);

}  // namespace base
}  // namespace conecl
