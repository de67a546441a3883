#include "tests/support/scans.hpp"

#include <conecl/solve.hpp>
#include <random>

#include "tests/support/device.hpp"

namespace conecl::test {
namespace {

Vec3 position_of(const Grid& grid, std::size_t index) {
  const auto [z, in_slice] = std::lldiv(index, grid.slice_voxels());
  const auto [y, x] = std::lldiv(in_slice, grid.size[0]);
  return grid.position({1.0 * x, 1.0 * y, 1.0 * z});
}

bool is_flat(const Phantom& phantom, const Vec3& point, double margin) {
  for (int i = 0; i < 27; ++i) {
    const int z = i / 9;
    const int y = i / 3 % 3;
    const Vec3 direction{i % 3 - 1.0, y - 1.0, z - 1.0};
    if (i != 13 && attenuation_at(phantom, point + margin * unit(direction)) !=
                       attenuation_at(phantom, point)) {
      return false;
    }
  }
  return true;
}

}  // namespace

Phantom soft_phantom(double radius) {
  return {{{}, radius * Vec3{0.8, 0.96, 0.88}, 0.02},
          {radius * Vec3{0.3, 0.2, 0}, radius * Vec3{0.2, 0.4, 0.3}, 0.008, -18},
          {radius * Vec3{-0.3, 0.3, 0.05}, radius * Vec3{0.25, 0.2, 0.25}, -0.006}};
}

MemorySource TestScan::source() const {
  return {std::as_bytes(std::span(pixels)),
          {static_cast<int>(geometry.views.size()), geometry.columns, geometry.rows}};
}

TestScan scan_of(const Phantom& phantom, const Geometry& geometry, const Exposure& exposure) {
  const auto source = project(phantom, geometry, exposure);
  const StackShape shape = source->shape();
  TestScan scan{geometry, std::vector<float>(shape.view_pixels() * shape.views)};
  Pixels image(shape.type, shape.view_pixels());
  for (int view = 0; view < shape.views; ++view) {
    source->read(view, {0, shape.rows}, image.bytes());
    convert_to_float(image.bytes(), shape.type, {&scan.at(view, 0, 0), shape.view_pixels()});
  }
  return scan;
}

TestScan noise_scan(const Geometry& geometry) {
  TestScan scan{geometry,
                std::vector<float>(geometry.views.size() * geometry.columns * geometry.rows)};
  std::mt19937 random(7);
  for (float& pixel : scan.pixels) pixel = random() / 4294967296.0;
  return scan;
}

Reconstruction reconstruct(const Device& device, const ProjectionSource& source,
                           const Geometry& geometry, const Grid& grid, const FdkOptions& options) {
  Reconstruction result{grid, std::vector(grid.voxels(), std::nanf(""))};
  MemorySink sink(result.voxels);
  result.report =
      solve({&device, 1}, source, geometry, grid, sink, options,
            {.on_note = [&](const std::string& text) { result.notes += text + '\n'; },
             .on_warning = [&](const std::string& text) { result.warnings += text + '\n'; }});
  return result;
}

Reconstruction reconstruct(const TestScan& scan, const Grid& grid, const FdkOptions& options) {
  return reconstruct(device(), scan.source(), scan.geometry, grid, options);
}

double flat_error(const Reconstruction& result, const Phantom& phantom, double margin,
                  double radius) {
  std::vector<double> found;
  std::vector<double> truth;
  for (std::size_t i = 0; i < result.voxels.size(); ++i) {
    const Vec3 point = position_of(result.grid, i);
    const double attenuation = attenuation_at(phantom, point);
    if (attenuation <= 0 || std::hypot(point.x, point.y) > radius ||
        !is_flat(phantom, point, margin))
      continue;
    found.push_back(result.voxels[i]);
    truth.push_back(attenuation);
  }
  return found.size() < 20 ? std::nan("") : relative_rms(found, truth);
}

double mean_near(const Grid& grid, std::span<const float> voxels, const Vec3& point,
                 double radius) {
  double sum = 0;
  double count = 0;
  for (std::size_t i = 0; i < voxels.size(); ++i) {
    if (norm(position_of(grid, i) - point) > radius) continue;
    sum += voxels[i];
    ++count;
  }
  return sum / count;
}

}  // namespace conecl::test
