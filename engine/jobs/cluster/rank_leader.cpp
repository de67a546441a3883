#include "engine/jobs/cluster/rank_leader.hpp"

#include <utility>

#include "host/base/fail.hpp"
#include "host/base/integers.hpp"
#include "host/base/ranges.hpp"

namespace conecl::jobs {

RankLeader::RankLeader(Ranks& ranks) : ranks_(ranks), server_([this] { serve(); }) {}

void RankLeader::start(const RankOrders& orders, const std::vector<Range>& slices) {
  const std::lock_guard lock(mutex_);
  // Each rank gets two chunks, so that a fast one can take more. Thinner ones would cost time,
  // since the detector rows of neighbouring chunks overlap and are read for each.
  const int chunk = divide_up(total_count(slices), 2 * ranks_.size());
  scheduler_.emplace(slices,
                     std::vector(ranks_.size(), slabs::Pace{.most = chunk, .least = chunk}));
  tell_all(RankSays::orders,
           packed(orders.found) + orders.settings_digest + ' ' + orders.draft.string());
}

Range RankLeader::next(int most) {
  const std::lock_guard lock(mutex_);
  return scheduler_.value().pull(0, most);
}

void RankLeader::report_to(const Observer& observer) {
  std::unique_lock lock(mutex_);
  if (!failure_.empty()) throw Error(failure_);
  const std::vector<std::string> warnings = std::exchange(warnings_, {});
  const double share = scheduler_.value().progress();
  lock.unlock();
  for (const std::string& warning : warnings) observer.warn(warning);
  observer.progress(share);
}

std::vector<RankTally> RankLeader::wait(const Observer& observer) {
  for (bool ended = false; !ended;) {
    std::this_thread::sleep_for(rank_poll_interval);
    {
      const std::lock_guard lock(mutex_);
      ended = all_ended();
    }
    report_to(observer);
  }
  stop();
  std::vector<RankTally> tallies;
  for (const auto& [rank, result] : done_) {
    const auto& [tally, place] = result;
    observer.note(fmt::format("rank {} made {} slices on {}", rank, tally.slices, place));
    tallies.push_back(tally);
  }
  return tallies;
}

void RankLeader::stop() {
  if (!server_.joinable()) return;
  {
    const std::lock_guard lock(mutex_);
    stopped_ = true;
    tell_all(RankSays::stop, {});
  }
  server_.join();
}

void RankLeader::tell_all(int kind, const std::string& body) {
  for (int rank = 1; rank < ranks_.size(); ++rank) ranks_.send(rank, kind, body);
}

void RankLeader::serve() {
  for (;; std::this_thread::sleep_for(rank_poll_interval)) {
    const std::lock_guard lock(mutex_);
    while (std::optional<RankMessage> message = ranks_.poll())
      answer(message->from, message->kind, message->body);
    if (all_ended()) return;
  }
}

void RankLeader::answer(int from, int kind, std::string& body) {
  if (kind == RankSays::done || kind == RankSays::failed) ++ended_;
  if (stopped_) return;
  if (kind == RankSays::wants) {
    ranks_.send(from, RankSays::slices, packed(scheduler_.value().pull(from, unpack<int>(body))));
  } else if (kind == RankSays::warning) {
    warnings_.push_back(body);
  } else if (kind == RankSays::done) {
    const auto tally = unpack<RankTally>(body);
    done_[from] = {tally, body};
  } else if (failure_.empty()) {
    failure_ = fmt::format("rank {} on {}", from, body);
  }
}

}  // namespace conecl::jobs
