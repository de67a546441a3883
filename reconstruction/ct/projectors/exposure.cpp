#include "reconstruction/ct/projectors/exposure.hpp"

#include <algorithm>
#include <cstring>
#include <random>

#include "host/base/fail.hpp"

namespace conecl::ct {
namespace {

void add_noise(std::vector<double>& integrals, const Exposure& exposure, int view, int row) {
  std::seed_seq seed{exposure.seed, static_cast<std::uint32_t>(view),
                     static_cast<std::uint32_t>(row)};
  std::minstd_rand random(seed);
  std::normal_distribution<double> normal;
  for (double& p : integrals) {
    const double expected = exposure.photons * std::exp(-p);
    const double counted = std::max(expected + std::sqrt(expected) * normal(random), 0.5);
    p = std::log(exposure.photons / counted);
  }
}

}  // namespace

void require_possible(const Exposure& exposure) {
  if (!(exposure.air >= 0 && exposure.air <= 65535)) {
    fail("an air level of {} does not fit 16-bit pixels", exposure.air);
  }
  if (!(exposure.photons >= 0) || !std::isfinite(exposure.photons)) {
    fail("photons is {}, but must be 0 or more", exposure.photons);
  }
}

PixelType recorded_type(const Exposure& exposure) {
  return exposure.air > 0 ? PixelType::uint16 : PixelType::float32;
}

void record_row(std::vector<double> integrals, const Exposure& exposure, int view, int row,
                std::span<std::byte> out) {
  std::byte* next = out.data();
  const auto put = [&next](auto pixel) {
    std::memcpy(next, &pixel, sizeof pixel);
    next += sizeof pixel;
  };
  if (exposure.photons > 0) add_noise(integrals, exposure, view, row);
  for (const double p : integrals) {
    if (exposure.air > 0) {
      put(static_cast<std::uint16_t>(std::min(65535.0, exposure.air * std::exp(-p) + 0.5)));
    } else {
      put(static_cast<float>(p));
    }
  }
}

}  // namespace conecl::ct
