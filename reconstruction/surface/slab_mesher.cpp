#include "reconstruction/surface/slab_mesher.hpp"

#include "host/fail.hpp"
#include "host/host_array.hpp"
#include "host/ranges.hpp"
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
                       const SurfaceOptions& options, MeshGatherer& gatherer)
    : runtime_(runtime),
      grid_(grid),
      type_(type),
      level_(level),
      options_(options),
      gatherer_(gatherer),
      slice_bytes_(grid.slice_voxels() * bytes_per_pixel(type)) {}

std::uint64_t SlabMesher::working_memory(const DeviceInfo& device, const Grid& grid, PixelType type,
                                         int thickness) {
  const std::uint64_t seam_slices = thickness < grid.size[2] ? 4 * carried_slices : 0;
  return seam_slices * grid.slice_voxels() * bytes_per_pixel(type) +
         Marcher::working_memory(device, grid, thickness + 2);
}

// A range has the planes before each of its slices, and the last range also the one after them.
Range SlabMesher::needed(Range owned) const {
  return overlap({owned.first - 2, owned.count + carried_slices}, {0, grid_.size[2]});
}

void SlabMesher::begin(Range owned, std::uint64_t memory) {
  // A piece that is handed on is held a few times over, and is best small enough for the caches.
  const std::uint64_t piece_bytes =
      gatherer_.fills_in_place() ? memory : std::min<std::uint64_t>(memory / 4, 32 << 20);
  const int end = owned.end() + (owned.end() == grid_.size[2] ? 1 : 0);
  attempt_ = std::make_unique<Attempt>(
      Attempt{.marcher = Marcher(runtime_, grid_, type_, level_, options_),
              .slices = needed(owned),
              .planes = {owned.first, end - owned.first},
              .piece_bytes = std::min(piece_bytes, runtime_.info().max_buffer)});
}

void SlabMesher::add(const DeviceSlices& slab) {
  Attempt& now = *attempt_;
  const Range slices = slab.slices;
  const bool is_first = slices.first == now.slices.first;
  if (!is_first) {
    append_to(now.seam, slab, {slices.first, std::min(slices.count, carried_slices)});
    march(now.seam);
  }
  const bool seam_has_all = !is_first && slices.count <= carried_slices;
  if (!seam_has_all) march(slab);
  if (slices.end() < now.slices.end()) {
    const int first = std::max(now.slices.first, slices.end() - carried_slices);
    now.next_seam.slices = {first, 0};
    append_to(now.next_seam, seam_has_all ? now.seam : slab, {first, slices.end() - first});
    std::swap(now.seam, now.next_seam);
  }
  check(runtime_.compute_queue().finish(), "meshing a slab");
  ++now.slabs;
}

double SlabMesher::end() {
  gatherer_.add(attempt_->marcher.tally(), attempt_->slabs);
  return std::exchange(attempt_, nullptr)->waited;
}

void SlabMesher::drop() { attempt_.reset(); }

void SlabMesher::append_to(DeviceSlices& seam, const DeviceSlices& from, Range slices) {
  if (seam.voxels() == nullptr) seam.voxels = runtime_.buffer(slice_bytes_ * 2 * carried_slices);
  check(runtime_.compute_queue().enqueueCopyBuffer(
            from.voxels, seam.voxels, slice_bytes_ * (slices.first - from.slices.first),
            slice_bytes_ * seam.slices.count, slice_bytes_ * slices.count),
        "keeping the slices at a seam");
  seam.slices.count += slices.count;
}

void SlabMesher::march(const DeviceSlices& window) {
  Attempt& now = *attempt_;
  const int reach = window.slices.end() + (window.slices.end() == grid_.size[2] ? 1 : -1);
  const Range planes = overlap(now.planes, {0, reach});
  if (planes.count == 0) return;
  const int end = planes.end();
  now.planes = {end, now.planes.end() - end};
  now.marcher.count(window, planes);
  // An earlier attempt may have delivered some; they are counted again only for the tally.
  const int first = std::clamp(gathered_until_, planes.first, end);
  gatherer_.expect(now.marcher.size_of({first, end - first}));
  for (Range piece{first, 1}; piece.first < end; piece = {piece.end(), 1}) {
    while (piece.end() < end && gatherer_.bytes_of(now.marcher.size_of(
                                    {piece.first, piece.count + 1})) <= now.piece_bytes) {
      ++piece.count;
    }
    now.waited += gatherer_.add(piece, now.marcher.size_of(piece),
                                [&](Mesh& mesh) { download(window, piece, mesh); });
    gathered_until_ = piece.end();
  }
}

void SlabMesher::download(const DeviceSlices& window, Range planes, Mesh& mesh) {
  Marcher& marcher = attempt_->marcher;
  const MeshCounts size = marcher.size_of(planes);
  const bool with_normals = options_.normals != NormalMethod::none;
  const auto first_vertex = static_cast<std::uint32_t>(mesh.vertices.size());
  OutputArray vertices(runtime_, extend(mesh.vertices, size.vertices));
  OutputArray normals(runtime_, extend(mesh.normals, with_normals ? size.vertices : 0));
  OutputArray triangles(runtime_, extend(mesh.triangles, size.triangles));
  const cl::Event made = marcher.generate(
      window, planes, first_vertex, {vertices.buffer(), normals.buffer(), triangles.buffer()});
  for (OutputArray* array : {&vertices, &normals, &triangles}) array->collect(made);
}

}  // namespace conecl
