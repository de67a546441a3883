#pragma once

#include "engine/jobs/project/project_job.hpp"
#include "host/base/paths.hpp"

namespace conecl::jobs {

/// The volume of a job, in 1/mm and at its place in the scan.
struct PlacedVolume {
  StreamedVolume voxels;
  Paths files;
  bool is_hounsfield = false;  ///< It plainly is, and the observer was warned.
};

PlacedVolume place_volume(const ProjectJob& job, const Geometry& geometry,
                          const Observer& observer);

}  // namespace conecl::jobs
