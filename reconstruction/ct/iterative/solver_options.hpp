#pragma once

#include <conecl/fdk_options.hpp>
#include <conecl/observer.hpp>

namespace conecl::ct {

/// Throws Error for an impossible setting, and warns of those that the method does not use.
void check_solver_options(const FdkOptions& options, const Grid& grid, const Observer& observer);

}  // namespace conecl::ct
