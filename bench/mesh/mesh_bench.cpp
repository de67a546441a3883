#include <conecl/fdk.hpp>
#include <conecl/phantom.hpp>
#include <numbers>

#include "bench/benches.hpp"
#include "engine/diagnostics/standard_scans.hpp"
#include "engine/diagnostics/timing.hpp"
#include "host/base/fail.hpp"
#include "host/memory/host_array.hpp"
#include "host/memory/primitives.hpp"
#include "host/threads/parallel.hpp"
#include "reconstruction/surface/marcher.hpp"
#include "reconstruction/surface/plain_marching_cubes.hpp"

namespace conecl::bench {
namespace {

cl::Buffer on_device(ocl::Runtime& runtime, std::span<const std::byte> voxels) {
  if (!runtime.info().discrete) return ocl::borrow_array(runtime, voxels);
  cl::Buffer buffer = runtime.buffer(voxels.size());
  ocl::check(
      runtime.compute_queue().enqueueWriteBuffer(buffer, CL_TRUE, 0, voxels.size(), voxels.data()),
      "copying to the device");
  return buffer;
}

// "seconds" is by the host's clock, with buffers kept from the run before. "kernel_seconds" is by
// the device's clock, in the last run.
Json time_kernels(ocl::Runtime& runtime, const Volume& volume, const Surface& found, int repeats) {
  const slabs::DeviceSlices window{on_device(runtime, volume.voxels.bytes()),
                                   {0, volume.grid.size[2]}};
  const Range planes{0, volume.grid.size[2] + 1};
  const surface::DeviceMesh out{
      runtime.buffer(found.mesh.vertices.size() * sizeof(Mesh::Point)),
      runtime.buffer(found.mesh.vertices.size() * sizeof(Mesh::Point)),
      runtime.buffer(found.mesh.triangles.size() * sizeof(Mesh::Triangle))};
  surface::Marcher marcher(runtime, volume.grid, volume.voxels.type(), found.level, {});
  Json timing;
  timing["seconds"] = diagnostics::median_seconds(repeats, [&] {
    marcher.count(window, planes);
    ocl::wait_for(marcher.generate(window, planes, 0, out));
  });
  for (const auto& [name, event] : marcher.launches())
    timing["kernel_seconds"][std::string(name)] = ocl::device_seconds(event);
  timing["working_bytes_per_voxel"] =
      1.0 * surface::Marcher::working_memory(runtime.info(), volume.grid, planes.count) /
      volume.grid.voxels();

  // With Boost.Compute, meshing would need one prefix sum for vertices and one for triangles.
  const std::size_t words = marcher.words_in(planes);
  const cl::Buffer counts = runtime.zeroed_buffer(words * sizeof(cl_uint));
  const cl::Buffer sums = runtime.buffer(words * sizeof(cl_uint));
  timing["boost_scan_seconds"] = diagnostics::median_seconds(repeats, [&] {
    for (int scan = 0; scan < 2; ++scan) ocl::exclusive_scan(runtime, counts, sums, words);
    runtime.finish();
  });
  return timing;
}

void require_same(const Mesh& mesh, const Mesh& plain, const Grid& grid) {
  bool same = mesh.triangles == plain.triangles && mesh.vertices.size() == plain.vertices.size();
  for (std::size_t i = 0; same && i < mesh.vertices.size(); ++i) {
    same = norm(surface::to_vec3(mesh.vertices[i]) - surface::to_vec3(plain.vertices[i])) <
           0.01 * norm(grid.spacing);
  }
  if (!same) fail("the mesh differs from the plain serial version's");
}

}  // namespace

Volume reconstructed_phantom(const Device& device, int size) {
  const diagnostics::StandardScan scan{
      .size = size, .views = 360, .columns = size, .rows = size, .pixel = 420.0 / size, .arc = 360};
  const Geometry geometry = geometry_of(scan, false);
  return fdk(device, *project(sample_phantom(120), geometry, {.photons = 1e6}), geometry,
             diagnostics::cube(size));
}

Volume gyroid(int size) {
  Volume volume{diagnostics::cube(size),
                Pixels(PixelType::float32, diagnostics::cube(size).voxels())};
  std::vector<double> sines(size);
  std::vector<double> cosines(size);
  for (int i = 0; i < size; ++i) {
    sines[i] = std::sin((i + 0.3) * std::numbers::pi / 16);
    cosines[i] = std::cos((i + 0.3) * std::numbers::pi / 16);
  }
  parallel_for(size, [&](std::size_t z) {
    float* voxel = &volume.voxels.as<float>()[z * volume.grid.slice_voxels()];
    for (int y = 0; y < size; ++y) {
      for (int x = 0; x < size; ++x)
        *voxel++ = sines[x] * cosines[y] + sines[y] * cosines[z] + sines[z] * cosines[x];
    }
  });
  return volume;
}

Json time_meshing(const Device& device, const Volume& volume, const Level& level, int repeats) {
  if (volume.grid.axes != Grid{}.axes)
    fail("the serial version takes only volumes along the world's axes");
  const Surface surface = extract_surface(device, volume, {.level = level});
  Json timing{{"vertices", surface.mesh.vertices.size()},
              {"triangles", surface.mesh.triangles.size()},
              {"level", surface.level}};
  timing["seconds_with_transfers"] = diagnostics::median_seconds(repeats, [&] {
    extract_surface(device, volume, {.level = {Level::Kind::absolute, surface.level}});
  });
  timing.update(time_kernels(device.runtime(), volume, surface, repeats));

  const std::vector<float> values = volume.voxels.to_float();
  Mesh plain;
  timing["serial_seconds"] = diagnostics::seconds_of(
      [&] { plain = reference::PlainMarchingCubes(values, volume.grid, surface.level).run(); });
  require_same(surface.mesh, plain, volume.grid);
  return timing;
}

}  // namespace conecl::bench
