// Reconstructs a ball through a file, and catches one of the library's errors.

#include <conecl/error.hpp>
#include <conecl/fdk.hpp>
#include <conecl/phantom.hpp>
#include <conecl/volume_io.hpp>
#include <cstdio>

int main() {
  const conecl::Geometry geometry =
      conecl::make_geometry({300, 600, {2, 2}, conecl::even_angles(60)}, 33, 33);
  const auto views = conecl::project({{{0, 0, 0}, {10, 10, 10}, 0.02}}, geometry);
  conecl::fdk(conecl::Device(), *views, geometry, conecl::Grid::centred({31, 31, 31}, {1, 1, 1}),
              *conecl::open_volume_writer("ball.nii.gz"));
  const std::vector<float> voxels = conecl::read_volume("ball.nii.gz").voxels.to_float();
  const float middle = voxels[voxels.size() / 2];
  std::printf("the middle of the ball is %g\n", middle);
  try {
    conecl::read_volume("absent.mha");
  } catch (const conecl::Error&) {
    return std::abs(middle - 0.02) < 2e-4 ? 0 : 1;
  }
  return 1;
}
