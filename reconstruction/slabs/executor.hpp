#pragma once

#include <conecl/device.hpp>
#include <memory>
#include <span>
#include <vector>

#include "reconstruction/slabs/producer.hpp"
#include "reconstruction/slabs/progress.hpp"

namespace conecl::slabs {

/// What a visitor takes of a device's budget.
struct VisitorMemory {
  std::uint64_t working = 0;
  std::uint64_t results = 0;
};

/// How a volume's slabs will be asked for. Its producers plan for this.
struct SlabUse {
  int devices = 1;
  bool pulled = false;  ///< A caller chooses the chunks.
  /// Empty if there is no visitor.
  std::function<VisitorMemory(const DeviceInfo&, std::uint64_t budget)> visitor_memory;

  bool in_chunks() const { return pulled || devices > 1; }
};

/// Runs the producers of one volume, one on each device.
struct Executor {
  Range slices;
  std::vector<std::unique_ptr<SlabProducer>> producers;

  /// Makes all the slices, with a visitor for each producer or with none. A single producer runs on
  /// the calling thread.
  void sweep(std::span<SlabVisitor* const> visitors, const Observer& observer) const;
  /// Has the first producer make the chunks that `next` gives, until one is empty. `most` is the
  /// size of chunk that suits it.
  void pull(const std::function<Range(int most)>& next, const Observer& observer) const;
};

}  // namespace conecl::slabs
