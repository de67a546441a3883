#include "host/base/fail.hpp"
#include "reconstruction/ct/projectors/pair/matched_pair.hpp"

namespace conecl {

struct Projector::State : ct::MatchedPair {
  using MatchedPair::MatchedPair;
};

Projector::Projector(std::span<const Device> devices, Geometry geometry, const Grid& grid,
                     const ProjectorOptions& options, const Observer& observer)
    : state_(std::make_shared<State>(devices, std::move(geometry), grid, options, observer)) {}

const Geometry& Projector::geometry() const { return state_->geometry(); }
const Grid& Projector::grid() const { return state_->grid(); }

void Projector::forward(std::span<const float> volume, std::span<float> views,
                        std::span<const int> subset, const Observer& observer) const {
  state_->forward(volume, views, subset, observer);
}

void Projector::forward(const StreamedVolume& volume, std::span<float> views,
                        std::span<const int> subset, const Observer& observer) const {
  const auto& size = volume.grid.size;
  if (size != grid().size) {
    fail("the volume has {} x {} x {} voxels, but the projector's grid has {} x {} x {}", size[0],
         size[1], size[2], grid().size[0], grid().size[1], grid().size[2]);
  }
  std::mutex reading;  // Several devices may ask at once.
  const auto read_floats = [&](int first, std::span<std::byte> room) {
    const std::lock_guard lock(reading);
    if (volume.type == PixelType::float32) return volume.read(first, room);
    Pixels slice(volume.type, grid().slice_voxels());
    const std::span floats(reinterpret_cast<float*>(room.data()), room.size() / sizeof(float));
    for (std::size_t done = 0; done < floats.size(); done += slice.size()) {
      volume.read(first++, slice.bytes());
      convert_to_float(slice.bytes(), volume.type, floats.subspan(done, slice.size()));
    }
  };
  state_->forward({{grid(), PixelType::float32, read_floats}, {}}, views, subset, observer);
}

void Projector::adjoint(std::span<const float> views, std::span<float> volume,
                        std::span<const int> subset, const Observer& observer) const {
  state_->adjoint(views, volume, subset, observer);
}

void Projector::forward(const DeviceArray& volume, DeviceArray& views, std::span<const int> subset,
                        const Observer& observer) const {
  state_->apply(ct::Direction::forward, volume, views, subset, observer);
}

void Projector::adjoint(const DeviceArray& views, DeviceArray& volume, std::span<const int> subset,
                        const Observer& observer) const {
  state_->apply(ct::Direction::adjoint, views, volume, subset, observer);
}

}  // namespace conecl
