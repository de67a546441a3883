#pragma once

#include <conecl/observer.hpp>

namespace conecl::slabs {

/// An observer whose progress from 0 to 1 is that of `whole` from `first` to `first + size`.
Observer part_of(const Observer& whole, double first, double size);

}  // namespace conecl::slabs
