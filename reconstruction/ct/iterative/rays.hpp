#pragma once

#include "reconstruction/ct/fdk/fdk_job.hpp"
#include "reconstruction/ct/iterative/domain.hpp"

namespace conecl::ct {

/// The line integrals of a domain, on the host.
struct Rays {
  Domain domain;
  std::vector<float> values;
  std::vector<std::uint8_t> through_metal;  ///< Empty, or 1 for each ray that was replaced.
  std::uint64_t repaired_pixels = 0;

  std::span<const float> view(std::size_t index) const {
    return std::span(values).subspan(index * domain.view_pixels(), domain.view_pixels());
  }
};

/// The observer hears of repairs and of faulty views, as from FDK.
Rays read_rays(Runtime& runtime, const PreparedScan& scan, Domain domain, const Observer& observer);

/// Nothing if `whole` lacks some of them.
std::optional<Rays> part_of(const Rays& whole, Domain domain);

/// Nothing, with the reason in `refusal`, for a scan that filtered backprojection cannot serve.
std::optional<FdkJob> try_fdk_job(const ProjectionSource& projections, const Geometry& geometry,
                                  const Grid& grid, const FdkOptions& options,
                                  std::string& refusal);

/// The job's voxels. The observer can only cancel it.
std::vector<float> run_quietly(std::span<const Device> devices, FdkJob job,
                               const Observer& observer);

/// Filtered backprojection of some of the rays' views, in 1/mm. It takes the weights, window,
/// kernel and memory of `options`. With `refusal` it gives nothing for such a scan, instead of
/// throwing.
std::vector<float> backproject_filtered(std::span<const Device> devices, const Rays& rays,
                                        const std::vector<int>& views, const Grid& grid,
                                        const FdkOptions& options, const Observer& observer,
                                        std::string* refusal = nullptr);

/// 0 to count - 1.
std::vector<int> all_views(std::size_t count);

}  // namespace conecl::ct
