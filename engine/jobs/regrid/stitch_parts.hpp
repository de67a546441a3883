#pragma once

#include <variant>

#include "engine/jobs/regrid/stitch_job.hpp"

namespace conecl::jobs {

/// A volume, or a path. That may name a volume, a scan, or any log or the
/// folder of a stacked Bruker scan.
using StitchInput = std::variant<NamedVolume, std::filesystem::path>;

/// Opens the parts and stitches them. Scans are first reconstructed into a hidden folder beside the
/// output.
RegridResult stitch_inputs(const Device& device, const std::vector<StitchInput>& inputs,
                           const StitchOptions& options, const RegridTarget& target,
                           const Observer& observer);

}  // namespace conecl::jobs
