#pragma once

#include <conecl/error.hpp>
#include <cstdint>
#include <string>

namespace conecl {
inline namespace base {

/// An allocation failed, on the host or on a device. Smaller pieces of the same job may succeed.
class OutOfMemory : public Error {
 public:
  using Error::Error;
};

/// A device lacks memory or, as its driver gives both one code, the registers for a kernel.
class OutOfResources : public OutOfMemory {
 public:
  using OutOfMemory::OutOfMemory;
};

/// No plan fits a budget.
class TooLittleMemory : public Error {
 public:
  TooLittleMemory(const std::string& message, std::uint64_t least)
      : Error(message), least_(least) {}

  /// The smallest budget that would do.
  std::uint64_t least() const { return least_; }

 private:
  std::uint64_t least_;
};

}  // namespace base
}  // namespace conecl
