#pragma once

#include "engine/jobs/listing.hpp"

namespace conecl::jobs {

/// Stacks the volumes that match a pattern, in order of position, with their voxels as stored.
/// Throws Error if they differ in type, voxel size or unit, overlap or leave a gap.
Json join_parts(const std::filesystem::path& pattern, const std::filesystem::path& output,
                const Observer& observer);

}  // namespace conecl::jobs
