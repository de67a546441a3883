#pragma once

#include "reconstruction/ct/iterative/workspace.hpp"

namespace conecl::ct {

/// The metal that was taken out of a domain's rays.
struct Metal {
  std::optional<double> threshold;  ///< In 1/mm. Nothing if the scan has no metal.
  double share_of_rays = 0;
  std::vector<std::pair<std::size_t, float>> voxels;  ///< Those in the wanted grid, with values.

  void put_back(std::span<float> wanted) const;
};

/// Any quick reconstruction of the rays on their domain's grid, in 1/mm.
using QuickVolume = std::function<std::vector<float>(const Rays&)>;

/// Finds metal in a first volume, and replaces the rays through it by what they would read without.
/// `overview` is empty, or a volume of the whole object that has no streaks from too few views.
Metal replace_metal(Rays& rays, std::span<const Device> devices, const SolverPlan& plan,
                    std::span<const float> overview, std::optional<double> threshold,
                    const QuickVolume& quick_volume);

}  // namespace conecl::ct
