#include "reconstruction/filters/registry.hpp"

// One line for each kind of step. NAME stands for NAME_kind(), which a file in steps/ defines.
#define CONECL_FILTER_KINDS(KIND) \
  KIND(swap)                      \
  KIND(grey)                      \
  KIND(hsv)                       \
  KIND(rgb)                       \
  KIND(range)                     \
  KIND(convert)                   \
  KIND(box)                       \
  KIND(gaussian)                  \
  KIND(sharpen)                   \
  KIND(sobel)                     \
  KIND(mask)                      \
  KIND(median)                    \
  KIND(kuwahara)                  \
  KIND(bilateral)                 \
  KIND(tv)                        \
  KIND(nlm)                       \
  KIND(histogram)                 \
  KIND(statistics)                \
  KIND(integral)                  \
  KIND(own)

namespace conecl::filters {

#define CONECL_DECLARE_KIND(name) FilterKind name##_kind();
CONECL_FILTER_KINDS(CONECL_DECLARE_KIND)

const std::vector<FilterKind>& filter_kinds() {
#define CONECL_LIST_KIND(name) name##_kind(),
  static const std::vector<FilterKind> kinds{CONECL_FILTER_KINDS(CONECL_LIST_KIND)};
  return kinds;
}

}  // namespace conecl::filters
