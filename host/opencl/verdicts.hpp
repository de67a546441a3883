#pragma once

#include <map>
#include <mutex>

#include "host/opencl/binary_cache.hpp"

namespace conecl::ocl {

/// What the known answers on one device came to. A verdict is the fault found, or empty for a pass.
class Verdicts {
 public:
  /// `circumstances` is all that the verdicts depend on beside their questions.
  Verdicts(BinaryCache disk, std::string circumstances)
      : disk_(std::move(disk)), circumstances_(std::move(circumstances)) {}

  std::optional<std::string> find(const std::string& question);
  void keep(const std::string& question, const std::string& verdict);

 private:
  BinaryCache disk_;
  std::string circumstances_;
  std::mutex mutex_;
  std::map<std::string, std::string> known_;
};

}  // namespace conecl::ocl
