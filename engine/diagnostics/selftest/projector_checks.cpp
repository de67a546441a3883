#include <fmt/core.h>

#include "engine/diagnostics/selftest/checks.hpp"
#include "reconstruction/ct/iterative/solvers/steps.hpp"
#include "reconstruction/ct/projectors/pair/pair_answers.hpp"

namespace conecl::diagnostics {
namespace {

Check projector_check(ct::PairKernel kernel, ct::Direction direction) {
  const auto error = [=](const Device& device) {
    ct::PairSettings settings = ct::default_pair_settings(kernel, direction, device.info());
    // A GPU has little private memory for the strips of a CPU.
    if (kernel == ct::PairKernel::cpu && device.info().type != DeviceType::cpu) settings.run = 32;
    if (!can_run(settings, direction, device.info()))
      throw Unsupported{"its work-groups are too large for the device"};
    return ct::pair_answer(device.runtime(), direction, settings).error();
  };
  return {fmt::format("projector {}, {}", to_string(kernel),
                      direction == ct::Direction::forward ? "forward" : "adjoint"),
          1e-4, error};
}

}  // namespace

std::vector<Check> projector_checks() {
  std::vector<Check> all;
  for (const auto kernel : {ct::PairKernel::gpu, ct::PairKernel::cpu, ct::PairKernel::portable}) {
    all.push_back(projector_check(kernel, ct::Direction::forward));
    all.push_back(projector_check(kernel, ct::Direction::adjoint));
  }
  all.push_back({"projector, resampling", 3e-2,
                 [](const Device& device) { return ct::areas_answer(device.runtime()).error(); }});
  all.push_back({"solver, least squares", 1e-4, [](const Device& device) {
                   return ct::least_squares_answer(device.runtime()).error();
                 }});
  all.push_back({"solver, total variation", 1e-4, [](const Device& device) {
                   return ct::variation_answer(device.runtime()).error();
                 }});
  return all;
}

}  // namespace conecl::diagnostics
