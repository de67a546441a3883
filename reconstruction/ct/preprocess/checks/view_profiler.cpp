#include "reconstruction/ct/preprocess/checks/view_profiler.hpp"

#include <algorithm>

#include "host/base/integers.hpp"

namespace conecl::ct {

ViewProfiler::ViewProfiler(Runtime& runtime, const StackShape& shape, int group)
    : rows_(shape.rows),
      sampled_rows_(std::min(rows_, ViewProfiles::sampled_rows)),
      strips_(shape.columns / divide_up(shape.columns, ViewProfiles::most_strips)),
      sums_(runtime, shape, group, Windows::boxes(shape.columns, strips_),
            {{1}, (rows_ - 1) / std::max(sampled_rows_ - 1, 1), sampled_rows_}) {}

ViewProfiles ViewProfiler::download() const {
  const std::vector<float> means = sums_.download();
  ViewProfiles profiles{strips_, rows_, std::vector<double>(means.size() / sampled_rows_)};
  for (std::size_t i = 0; i < means.size(); ++i) {
    const std::size_t view = i / strips_ / sampled_rows_;
    profiles.sums[view * strips_ + i % strips_] += 1.0 * means[i] * rows_ / sampled_rows_;
  }
  return profiles;
}

}  // namespace conecl::ct
