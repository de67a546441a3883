#pragma once

#include <conecl/volume_io.hpp>

#include "engine/cli/arguments/command.hpp"

namespace conecl::cli {

/// --output-type and --output-range, for the commands that make a volume from others.
class StorageFlags {
 public:
  void declare(Command& command);
  /// Empty if neither is given.
  std::optional<WriteOptions> options() const;

 private:
  std::optional<std::string> type_;
  std::optional<std::string> range_;
};

}  // namespace conecl::cli
