#include "engine/jobs/regrid/regrid_job.hpp"

#include <limits>

#include "host/base/fail.hpp"
#include "host/base/vocabulary.hpp"

namespace conecl::jobs {

void require_fill_fits(float fill, PixelType type, const RegridTarget& target) {
  if (type == PixelType::float32 || target.stored) return;
  visit_pixel_type(type, [&]<typename T>(T /*zero*/) {
    using Limits = std::numeric_limits<T>;
    if (fill >= 1.0 * Limits::lowest() && fill <= 1.0 * Limits::max()) return;
    fail("{} is {}, which voxels of {} cannot hold", vocabulary.option("fill"), fill,
         to_string(type));
  });
}

Json regrid_listing(const RegridTarget& target, const Grid& grid, PixelType type) {
  Json all{{"output", or_null(target.path)}};
  all.update(listing(grid));
  all["type"] = to_string(type);
  return all;
}

}  // namespace conecl::jobs
