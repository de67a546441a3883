#include "engine/diagnostics/timed_pair.hpp"

#include <numeric>

#include "engine/diagnostics/timing.hpp"
#include "host/opencl/known_answer.hpp"
#include "host/threads/parallel.hpp"
#include "reconstruction/ct/projectors/pair/matched_pair.hpp"

namespace conecl::diagnostics {
namespace {

// Signed, since an error in the dot product would drown in a large mean.
DeviceArray noise_on(const Device& device, const Grid& grid) {
  const std::size_t slice = grid.slice_voxels();
  const std::vector<float> jumbled = ocl::jumbled_values(slice + std::size_t{37} * grid.size[2]);
  Pixels voxels(PixelType::float32, grid.voxels());
  parallel_for(grid.size[2], [&](std::size_t z) {
    std::ranges::transform(std::span(jumbled).subspan(37 * z, slice),
                           &voxels.as<float>()[z * slice],
                           [](float value) { return value - 0.5F; });
  });
  return {device, voxels.as<float>()};
}

double inner_product_of(const DeviceArray& one, const DeviceArray& other) {
  Pixels both(PixelType::float32, 2 * one.size());
  const std::span first = both.as<float>().first(one.size());
  const std::span second = both.as<float>().last(one.size());
  one.download(first);
  other.download(second);
  return std::transform_reduce(first.begin(), first.end(), second.begin(), 0.0, std::plus(),
                               [](double a, double b) { return a * b; });
}

}  // namespace

TimedPair::TimedPair(const Device& device, Geometry geometry, const Grid& grid)
    : device_(device),
      geometry_(std::move(geometry)),
      grid_(grid),
      volume_(noise_on(device, grid)),
      views_(device, geometry_.views.size() * geometry_.rows * geometry_.columns),
      back_(device, grid.voxels()) {}

void TimedPair::use(const ct::ForcedSettings& forced, const Observer& observer) {
  pair_ = std::make_shared<ct::MatchedPair>(std::span(&device_, 1), geometry_, grid_,
                                            ProjectorOptions{}, observer, forced);
}

const ct::PairSettings& TimedPair::settings(ct::Direction direction) const {
  return pair_->workers().front().settings(direction);
}

double TimedPair::gups(ct::Direction direction, int repeats) {
  const bool is_forward = direction == ct::Direction::forward;
  const double seconds = median_seconds(repeats, [&] {
    pair_->apply(direction, is_forward ? volume_ : views_, is_forward ? views_ : back_);
  });
  return 1e-9 * grid_.voxels() * geometry_.views.size() / seconds;
}

double TimedPair::gap() const {
  return std::abs(1 - inner_product_of(volume_, back_) / inner_product_of(views_, views_));
}

}  // namespace conecl::diagnostics
