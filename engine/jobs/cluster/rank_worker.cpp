#include "engine/jobs/cluster/rank_worker.hpp"

#include <thread>

#include "host/base/fail.hpp"

namespace conecl::jobs {

RankWorker::RankWorker(Ranks& ranks, const Observer& local)
    : ranks_(ranks),
      local_(local),
      observer_{.on_warning =
                    [this](const std::string& text) { ranks_.send(0, RankSays::warning, text); },
                .on_progress = [this](double) { listen(); }} {}

void RankWorker::run(Ranks& ranks, const Observer& local,
                     const std::function<void(RankWorker&)>& work) {
  RankWorker worker(ranks, local);
  // Rank 0 is told only now, when this rank has closed its files.
  try {
    work(worker);
    ranks.send(0, RankSays::done, worker.result_);
  } catch (const std::exception& error) {
    ranks.send(0, RankSays::failed, fmt::format("{}: {}", ranks.host(), error.what()));
  }
  while (!worker.stopped_) {
    std::this_thread::sleep_for(rank_poll_interval);
    const std::optional<RankMessage> message = ranks.poll();
    worker.stopped_ = message && message->kind == RankSays::stop;
  }
}

// Unless it is an answer that is waited for, rank 0 sends nothing but `stop`.
std::optional<RankMessage> RankWorker::listen() {
  local_.progress(0);
  std::optional<RankMessage> message = ranks_.poll();
  stopped_ = stopped_ || (message && message->kind == RankSays::stop);
  if (stopped_) fail("rank 0 has ended the job");
  return message;
}

std::string RankWorker::await_message() {
  for (;; std::this_thread::sleep_for(rank_poll_interval)) {
    if (const std::optional<RankMessage> message = listen()) return message->body;
  }
}

RankOrders RankWorker::await_orders() {
  std::string body = await_message();
  RankOrders orders;
  orders.found = unpack<FoundKeys>(body);
  orders.settings_digest = body.substr(0, body.find(' '));
  orders.draft = body.substr(orders.settings_digest.size() + 1);
  return orders;
}

Range RankWorker::next(int most) {
  ranks_.send(0, RankSays::wants, packed(most));
  std::string body = await_message();
  return unpack<Range>(body);
}

void RankWorker::done(const RankTally& tally, const DeviceInfo& device) {
  result_ =
      packed(tally) + fmt::format("{}, device {}: {}", ranks_.host(), device.index, device.name);
}

}  // namespace conecl::jobs
