#include "reconstruction/slabs/progress.hpp"

namespace conecl::slabs {

Observer part_of(const Observer& whole, double first, double size) {
  return {whole.on_note, whole.on_warning,
          [&whole, first, size](double share) { whole.progress(first + size * share); }};
}

}  // namespace conecl::slabs
