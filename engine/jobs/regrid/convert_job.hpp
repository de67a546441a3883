#pragma once

#include "engine/jobs/regrid/regrid_job.hpp"
#include "reconstruction/regrid/sampling.hpp"

namespace conecl::jobs {

/// Names, options and changes are checked before the device does any work.
RegridResult convert(const Device& device, const NamedVolume& input, const regrid::Changes& changes,
                     const RegridTarget& target, const Observer& observer);

/// From axes such as "x z".
std::array<bool, 3> parse_flips(std::string_view text);
/// From axes with their degrees, such as "x 90 z -12.5". An angle alone is about z.
std::vector<regrid::Turn> parse_turns(std::string_view text);

}  // namespace conecl::jobs
