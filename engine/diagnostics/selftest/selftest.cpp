#include <array>

#include "engine/diagnostics/selftest/checks.hpp"
#include "host/base/stopwatch.hpp"
#include "host/opencl/kernel_log.hpp"

namespace conecl::diagnostics {

std::vector<Check> all_checks() {
  std::vector<Check> all;
  for (const auto& some : {ct_checks(), projector_checks(), shape_checks(), image_checks()}) {
    all.insert(all.end(), some.begin(), some.end());
  }
#if CONECL_SURF
  for (const Check& check : surf_checks()) all.push_back(check);
#endif
  return all;
}

std::string_view to_string(Outcome::Status status) {
  return std::array{"passed", "failed", "skipped"}.at(static_cast<int>(status));
}

Outcome run(const Check& check, const Device& device) {
  const Stopwatch watch;
  const ocl::KernelLog log;
  Outcome outcome{.error = std::nan("")};
  try {
    outcome.error = check.error(device);
    if (outcome.error <= check.limit) outcome.status = Outcome::Status::passed;
  } catch (const Unsupported& lack) {
    outcome.status = Outcome::Status::skipped;
    outcome.message = lack.reason;
  } catch (const std::exception& error) {
    outcome.message = error.what();
  }
  outcome.kernels = log.kernels();
  outcome.seconds = watch.seconds();
  return outcome;
}

}  // namespace conecl::diagnostics
