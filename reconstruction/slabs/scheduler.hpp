#pragma once

#include <conecl/device.hpp>
#include <conecl/range.hpp>
#include <deque>
#include <limits>
#include <span>
#include <vector>

namespace conecl::slabs {

/// The chunks that suit one worker.
struct Pace {
  int most = 1;      ///< Slices in a chunk.
  int least = 1;     ///< A chunk of fewer slices takes no less time.
  double speed = 1;  ///< A guess, in any unit that all workers share.
};

/// A device's Pace::speed at projecting, from its lanes alone.
inline double guessed_speed(const DeviceInfo& device) {
  const int lanes = device.type == DeviceType::cpu ? device.float_lanes : device.discrete ? 64 : 8;
  return 1.0 * device.compute_units * lanes;
}

/// Gives rising chunks of slices to workers, devices or MPI ranks, as they ask. Results are wanted
/// in order, so a slow worker would hold up the others: each gets what it can do in about the same
/// time, and one that is too slow even for its least gets nothing. For one thread at a time.
class ChunkScheduler {
 public:
  /// `slices` rise and do not overlap. Enough for each worker's first chunk is held back, so that
  /// one which starts late still takes part.
  ChunkScheduler(const std::vector<Range>& slices, std::span<const Pace> paces);

  /// The worker's next chunk, of up to `most` slices. It is empty once the worker is not needed.
  Range pull(std::size_t worker, int most = std::numeric_limits<int>::max());
  /// The worker was busy for `seconds` with the chunk that it pulled last.
  void report(std::size_t worker, double seconds, const Pace& pace);
  /// The share of the slices that is done; a chunk counts once its worker pulls again.
  double progress() const;

 private:
  struct Worker {
    Pace pace;
    Range chunk;
    int held_back = 0;  ///< Slices for its first chunk, until it pulls that.
    bool is_active = true;
    int reports = 0;
    double measured = 0;  ///< Slices a second.
  };

  int claim(Worker& worker);
  double speed_of(const Worker& worker) const;

  int total_;
  int unclaimed_;  ///< Those of `left_` that are held back for no worker.
  std::deque<Range> left_;
  std::vector<Worker> workers_;
};

}  // namespace conecl::slabs
