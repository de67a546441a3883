#pragma once

#include <cstdint>
#include <functional>
#include <span>

namespace conecl::ct {

/// Somewhere to keep one checkpoint of a solver, so that a later run can go on from it.
class CheckpointStore {
 public:
  using Append = std::function<void(std::span<const std::byte>)>;

  virtual ~CheckpointStore() = default;

  /// Whether to save one of this size now.
  virtual bool is_due(std::uint64_t bytes) = 0;
  /// Replaces the checkpoint by what `write` appends, or keeps the old one if that throws.
  virtual void save(const std::function<void(const Append&)>& write) = 0;
  /// Of the checkpoint that an earlier run left, or 0.
  virtual std::uint64_t size() const = 0;
  virtual void read(std::uint64_t offset, std::span<std::byte> bytes) const = 0;
};

}  // namespace conecl::ct
