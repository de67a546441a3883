#include "reconstruction/ct/iterative/solvers/solver.hpp"

namespace conecl::ct {

void System::forward(const Vector& volume, Vector& images, std::span<const int> views) const {
  if (space_.is_on_device())
    return pair_.apply(Direction::forward, volume.on_device, images.on_device, views);
  pair_.forward(volume.on_host,
                std::span(images.on_host).first(images.plane_values() * views.size()), views);
}

void System::adjoint(const Vector& images, Vector& volume, std::span<const int> views) const {
  if (space_.is_on_device())
    return pair_.apply(Direction::adjoint, images.on_device, volume.on_device, views);
  pair_.adjoint(std::span(images.on_host).first(images.plane_values() * views.size()),
                volume.on_host, views);
}

float largest_of(const VectorSpace& space, const Vector& vector) {
  float largest = 0;
  space.read(vector, {0, vector.size[2]}, [&](Range /*planes*/, std::span<const float> values) {
    for (const float value : values) largest = std::max(largest, value);
  });
  return largest;
}

}  // namespace conecl::ct
