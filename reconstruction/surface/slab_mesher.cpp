#include "reconstruction/surface/slab_mesher.hpp"

#include "host/fail.hpp"
#include "host/host_array.hpp"
#include "host/text.hpp"
#include "reconstruction/surface/level.hpp"

namespace conecl {

void validate(const SurfaceOptions& options, const Grid& grid) {
  validate(grid);
  validate(options.level);
  vertex_margin(grid);
  if (options.open && std::ranges::min(grid.size) < 2) {
    fail("an open surface needs 2 voxels along each side, but the volume is {} x {} x {}",
         grid.size[0], grid.size[1], grid.size[2]);
  }
}

SlabMesher::SlabMesher(Runtime& runtime, const Grid& grid, PixelType type, double level,
                       const SurfaceOptions& options, const MeshLimits& limits)
    : runtime_(runtime),
      grid_(grid),
      slice_bytes_(grid.slice_voxels() * bytes_per_pixel(type)),
      with_normals_(options.normals != NormalMethod::none),
      limits_(limits),
      host_bytes_(host_memory() / 2),  // Growing a vector holds it twice.
      marcher_(runtime, grid, type, level, options),
      surface_{.level = level} {
  limits_.piece_bytes = std::min(limits.piece_bytes, runtime.info().max_buffer);
}

std::uint64_t SlabMesher::working_memory(const DeviceInfo& device, const Grid& grid, PixelType type,
                                         int thickness) {
  const std::uint64_t seam_slices = thickness < grid.size[2] ? 4 * carried_slices : 0;
  return seam_slices * grid.slice_voxels() * bytes_per_pixel(type) +
         Marcher::working_memory(device, grid, thickness + 2);
}

void SlabMesher::add(const DeviceSlices& slab) {
  const Range slices = slab.slices;
  if (slices.first > 0) {
    append_to(seam_, slab, {slices.first, std::min(slices.count, carried_slices)});
    march(seam_);
  }
  const bool seam_has_all = slices.first > 0 && slices.count <= carried_slices;
  if (!seam_has_all) march(slab);
  if (slices.end() < grid_.size[2]) {
    const int first = std::max(0, slices.end() - carried_slices);
    next_seam_.slices = {first, 0};
    append_to(next_seam_, seam_has_all ? seam_ : slab, {first, slices.end() - first});
    std::swap(seam_, next_seam_);
  }
  check(runtime_.compute_queue().finish(), "meshing a slab");
  ++surface_.slabs;
}

void SlabMesher::append_to(DeviceSlices& seam, const DeviceSlices& from, Range slices) {
  if (seam.voxels() == nullptr) seam.voxels = runtime_.buffer(slice_bytes_ * 2 * carried_slices);
  check(runtime_.compute_queue().enqueueCopyBuffer(
            from.voxels, seam.voxels, slice_bytes_ * (slices.first - from.slices.first),
            slice_bytes_ * seam.slices.count, slice_bytes_ * slices.count),
        "keeping the slices at a seam");
  seam.slices.count += slices.count;
}

void SlabMesher::march(const DeviceSlices& window) {
  const int end = window.slices.end() + (window.slices.end() == grid_.size[2] ? 1 : -1);
  if (end <= next_plane_) return;
  const Range planes{next_plane_, end - next_plane_};
  next_plane_ = end;
  marcher_.count(window, planes);
  total_ = total_ + marcher_.size_of(planes);
  if (!fits_indices() || bytes_of(total_) > host_bytes_) {
    // Counting goes on, so that the refusal can state the whole size.
    surface_.mesh = {};
    return;
  }
  for (Range piece{planes.first, 1}; piece.first < end; piece = {piece.end(), 1}) {
    while (piece.end() < end &&
           bytes_of(marcher_.size_of({piece.first, piece.count + 1})) <= limits_.piece_bytes) {
      ++piece.count;
    }
    download(window, piece);
  }
}

void SlabMesher::download(const DeviceSlices& window, Range planes) {
  const MeshCounts size = marcher_.size_of(planes);
  if (bytes_of(size) == 0) return;
  Mesh& mesh = surface_.mesh;
  const auto first_vertex = static_cast<std::uint32_t>(mesh.vertices.size());
  OutputArray vertices(runtime_, extend(mesh.vertices, size.vertices));
  OutputArray normals(runtime_, extend(mesh.normals, with_normals_ ? size.vertices : 0));
  OutputArray triangles(runtime_, extend(mesh.triangles, size.triangles));
  const cl::Event made = marcher_.generate(
      window, planes, first_vertex, {vertices.buffer(), normals.buffer(), triangles.buffer()});
  for (OutputArray* array : {&vertices, &normals, &triangles}) array->collect(made);
}

std::uint64_t SlabMesher::bytes_of(const MeshCounts& counts) const {
  return counts.vertices * sizeof(Mesh::Point) * (with_normals_ ? 2 : 1) +
         counts.triangles * sizeof(Mesh::Triangle);
}

bool SlabMesher::fits_indices() const {
  return std::max(total_.vertices, 3 * total_.triangles) <= limits_.indices;
}

Surface SlabMesher::finish(const Observer& observer) {
  const Tally tally = marcher_.tally();
  require_within(surface_.level, tally);
  if (!fits_indices() || bytes_of(total_) > host_bytes_) {
    fail(
        "the surface at level {:g} has {} vertices and {} triangles, {}. Choose a level clear of "
        "the noise, or smooth or crop the volume",
        surface_.level, total_.vertices, total_.triangles,
        fits_indices() ? fmt::format("and its {} are over half of this machine's memory",
                                     format_bytes(bytes_of(total_)))
                       : "too many for 32-bit indices");
  }
  surface_.nan_voxels = tally.nans();
  if (tally.nans() > 0) {
    observer.warn(fmt::format("{} voxels are NaN and count as outside", tally.nans()));
  }
  if (const double margin = vertex_margin(grid_); margin > 0.05) {
    observer.warn(fmt::format(
        "the volume is so far from the origin that floats place vertices only to {:.2f} voxel",
        margin));
  }
  return std::move(surface_);
}

}  // namespace conecl
