#include "host/threads/parallel.hpp"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <bit>
#include <condition_variable>
#include <cstdint>
#include <cstring>
#include <exception>
#include <list>
#include <mutex>
#include <thread>

#include "host/base/integers.hpp"
#include "host/platform/process.hpp"

namespace conecl {
inline namespace base {
namespace {

struct Loop {
  const std::function<void(std::size_t)>* work;
  std::size_t count;
  std::size_t next = 0;
  std::size_t running = 0;
  std::size_t failed_index = 0;
  std::exception_ptr failure;
};

class Pool {
 public:
  Pool() {
    for (int i = 1; i < host_threads(); ++i) std::thread([this] { serve(); }).detach();
  }

  // The caller works on its own loop too, so a nested loop never waits for a free thread.
  void run(Loop& loop) {
    std::unique_lock lock(mutex_);
    open_.push_back(&loop);
    work_arrived_.notify_all();
    while (loop.next < loop.count) step(loop, lock);
    loop_ended_.wait(lock, [&] { return loop.running == 0; });
  }

 private:
  [[noreturn]] void serve() {
    std::unique_lock lock(mutex_);
    for (;;) {
      work_arrived_.wait(lock, [&] { return !open_.empty(); });
      step(*open_.front(), lock);
    }
  }

  void step(Loop& loop, std::unique_lock<std::mutex>& lock) {
    const std::size_t index = loop.next++;
    if (loop.next == loop.count) open_.remove(&loop);
    ++loop.running;
    lock.unlock();
    std::exception_ptr failure;
    try {
      (*loop.work)(index);
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    if (failure && (!loop.failure || index < loop.failed_index)) {
      loop.failure = failure;
      loop.failed_index = index;
      loop.next = loop.count;
      open_.remove(&loop);
    }
    if (--loop.running == 0 && loop.next == loop.count) loop_ended_.notify_all();
  }

  std::mutex mutex_;
  std::condition_variable work_arrived_;
  std::condition_variable loop_ended_;
  std::list<Loop*> open_;
};

}  // namespace

int host_threads() { return platform::allowed_cores(); }

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& work) {
  if (count == 0) return;
  if (count == 1) return work(0);
  // Never destroyed: its threads may outlive main, and joining them would hang a forked child.
  static auto* const pool = new Pool;
  Loop loop{.work = &work, .count = count};
  pool->run(loop);
  if (loop.failure) std::rethrow_exception(loop.failure);
}

void streaming_copy(std::span<const std::byte> from, std::byte* to) {
  std::size_t done = 0;
#ifdef __SSE2__
  constexpr std::size_t line = 64;
  if (from.size() >= 256 << 10) {
    done = -reinterpret_cast<std::uintptr_t>(to) % line;
    std::memcpy(to, from.data(), done);
    for (; done + line <= from.size(); done += line) {
      const auto* const source = reinterpret_cast<const __m128i*>(from.data() + done);
      auto* const target = reinterpret_cast<__m128i*>(to + done);
      for (int i = 0; i < 4; ++i) _mm_stream_si128(target + i, _mm_loadu_si128(source + i));
    }
    _mm_sfence();
  }
#endif
  if (done < from.size()) std::memcpy(to + done, from.data() + done, from.size() - done);
}

void parallel_copy(std::span<const std::byte> from, std::byte* to) {
  // A huge page each, unless that leaves cores idle.
  const std::size_t piece =
      std::clamp<std::size_t>(std::bit_floor(from.size() / host_threads()), 512 << 10, 2 << 20);
  parallel_for(divide_up(from.size(), piece), [&](std::size_t i) {
    const std::size_t first = i * piece;
    streaming_copy(from.subspan(first, std::min(piece, from.size() - first)), to + first);
  });
}

}  // namespace base
}  // namespace conecl
