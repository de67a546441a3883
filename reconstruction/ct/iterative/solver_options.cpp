#include "reconstruction/ct/iterative/solver_options.hpp"

#include <algorithm>
#include <cmath>

#include "host/base/fail.hpp"
#include "host/base/text.hpp"
#include "host/base/vocabulary.hpp"

namespace conecl {
namespace {

constexpr std::array<std::string_view, 6> method_names{"fdk",  "cgls", "sirt",
                                                       "sart", "tv",   "metal"};

}  // namespace

std::string_view to_string(Method method) { return method_names.at(static_cast<int>(method)); }

Method parse_method(std::string_view name) {
  return static_cast<Method>(choose("method", name, method_names));
}

void ct::check_solver_options(const FdkOptions& options, const Grid& grid,
                              const Observer& observer) {
  const SolverOptions& solver = options.solver;
  const Method method = solver.method;
  const auto require_positive = [](std::string_view name, const auto& value) {
    if (value && !(*value > 0 && std::isfinite(*value)))
      fail("{} is {}, but must be above 0", name, *value);
  };
  require_positive("iterations", solver.iterations);
  require_positive("subsets", solver.subsets);
  require_positive("strength", solver.strength);
  require_positive("metal_threshold", solver.metal_threshold);

  // A record's settings may be tried with another method, so these are no errors.
  const auto idle = [&](std::string_view name, bool is_idle) {
    if (is_idle)
      observer.warn(fmt::format("{} does nothing for {}", vocabulary.option(name),
                                vocabulary.setting("method", to_string(method))));
  };
  idle("iterations", solver.iterations && !solver.iterates());
  idle("subsets", solver.subsets && method != Method::sart && method != Method::tv);
  idle("strength", solver.strength && method != Method::tv);
  idle("window", options.window != RampWindow::ram_lak && solver.iterates());
  idle("cutoff", options.cutoff != 1 && solver.iterates());

  if (!solver.start.empty()) {
    if (!solver.iterates()) fail("{} takes no first guess", to_string(method));
    if (solver.start.size() != grid.voxels())
      fail("the first guess has {} values, but the volume has {}", solver.start.size(),
           grid.voxels());
    if (!std::ranges::all_of(solver.start, [](float value) { return std::isfinite(value); }))
      fail("the first guess has values that are not finite");
  }
  if (options.slices && !solver.streams() && *options.slices != Range{0, grid.size[2]}) {
    fail("only plain fdk can make {} apart. For a thin volume by {}, give {} and {}",
         vocabulary.option("slices"), solver.iterates() ? to_string(method) : "metal",
         vocabulary.option("size"), vocabulary.option("centre"));
  }
}

}  // namespace conecl
