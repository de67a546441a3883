#pragma once

#include "engine/jobs/listing.hpp"

namespace conecl::jobs {

struct FilterJob {
  std::filesystem::path input;   ///< A picture, or whatever stream_volume opens.
  std::filesystem::path output;  ///< May be empty, if the chain is run for its measurements.
  FilterChain chain;
  std::vector<std::filesystem::path> step_files;  ///< Inputs too, so never overwritten.
  FilterOptions options;
  std::optional<BareRaw> raw;
  std::optional<WriteOptions> stored;  ///< Of a volume. Without it, the chain gives the type.
};

/// From file to file. Names, formats and the chain are checked before the device does any work.
Json filter_file(const Device& device, const FilterJob& job, const Observer& observer);

}  // namespace conecl::jobs
