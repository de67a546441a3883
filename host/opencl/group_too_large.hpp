#pragma once

#include <conecl/error.hpp>
#include <string>

namespace conecl::ocl {

/// A launch's work-groups are above the kernel's own limit.
class GroupTooLarge : public Error {
 public:
  GroupTooLarge(const std::string& message, int limit) : Error(message), limit_(limit) {}

  int limit() const { return limit_; }

 private:
  int limit_;
};

}  // namespace conecl::ocl
