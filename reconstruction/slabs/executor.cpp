#include "reconstruction/slabs/executor.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <mutex>

#include "host/base/fail.hpp"
#include "host/threads/heartbeat.hpp"
#include "host/threads/run_together.hpp"

namespace conecl::slabs {

void Executor::sweep(std::span<SlabVisitor* const> visitors, const Observer& observer) const {
  const auto visitor = [&](std::size_t i) { return visitors.empty() ? nullptr : visitors[i]; };
  if (producers.size() == 1) {
    const Heartbeat beating(observer);
    producers[0]->make(slices, visitor(0), beating.observer());
    producers[0]->finish();
    return;
  }

  std::vector<Pace> paces;
  for (const auto& producer : producers) paces.push_back(producer->pace());
  ChunkScheduler scheduler({slices}, paces);
  // Pulled here, so that the first round does not depend on which thread starts first.
  std::vector<Range> firsts(producers.size());
  for (std::size_t i = 0; i < firsts.size(); ++i) firsts[i] = scheduler.pull(i);
  std::mutex scheduling;
  std::vector<int> made(producers.size());
  const auto work = [&](std::size_t i, const Observer& relayed) {
    const Heartbeat beating(relayed);
    const double total = slices.count;
    for (Range chunk = firsts[i]; chunk.count > 0;) {
      const double busy = producers[i]->make(
          chunk, visitor(i), part_of(beating.observer(), made[i] / total, chunk.count / total));
      made[i] += chunk.count;
      const std::lock_guard lock(scheduling);
      scheduler.report(i, busy, producers[i]->pace());
      chunk = scheduler.pull(i);
    }
    producers[i]->finish();
  };
  const auto stop = [&](const std::exception_ptr& reason) {
    for (const auto& producer : producers) producer->abandon(reason);
    for (SlabVisitor* each : visitors) each->abandon(reason);
  };
  run_together(producers.size(), work, stop, observer);
  observer.note(fmt::format("the devices took {} slices", fmt::join(made, " + ")));
}

void Executor::pull(const std::function<Range(int most)>& next, const Observer& observer) const {
  SlabProducer& producer = *producers.front();
  const double total = slices.count;
  int made = 0;
  for (Range chunk = next(producer.pace().most); chunk.count != 0;
       chunk = next(producer.pace().most)) {
    if (chunk.first < slices.first || chunk.count < 0 || chunk.count > slices.end() - chunk.first) {
      fail("{} slices from {} on are not among the job's, which are {}:{}", chunk.count,
           chunk.first, slices.first, slices.end());
    }
    producer.make(chunk, nullptr, part_of(observer, made / total, chunk.count / total));
    made += chunk.count;
  }
  producer.finish();
}

}  // namespace conecl::slabs
