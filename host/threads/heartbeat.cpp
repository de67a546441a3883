#include "host/threads/heartbeat.hpp"

#include <future>
#include <thread>

namespace conecl {
inline namespace base {
namespace {

thread_local Heartbeat* innermost = nullptr;

}  // namespace

Heartbeat::Heartbeat(const Observer& observer)
    : listener_(observer), relay_(observer), outer_(innermost) {
  if (!observer.on_progress) return;
  relay_.on_progress = [this](double share) { listener_.progress(share_ = share); };
  innermost = this;
}

Heartbeat::~Heartbeat() { innermost = outer_; }

bool Heartbeat::is_heard() { return innermost != nullptr; }

void heartbeat() {
  Heartbeat* const current = innermost;
  if (current == nullptr || (current->since_beat_ && current->since_beat_->seconds() < 0.1)) return;
  current->since_beat_ = Stopwatch();
  current->listener_.progress(current->share_);
}

void run_abandonably(std::function<void()> work) {
  if (!Heartbeat::is_heard()) return work();
  std::packaged_task<void()> task(std::move(work));
  std::future<void> done = task.get_future();
  std::thread(std::move(task)).detach();
  while (done.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready) heartbeat();
  done.get();
}

}  // namespace base
}  // namespace conecl
