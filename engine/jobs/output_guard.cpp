#include "engine/jobs/output_guard.hpp"

#include <set>

#include "host/fail.hpp"
#include "host/text.hpp"

namespace conecl {

void refuse_overwriting(const std::vector<std::filesystem::path>& outputs,
                        const std::vector<std::filesystem::path>& inputs) {
  std::error_code absent;
  std::set<std::filesystem::path> replaced;
  for (const auto& output : outputs) replaced.insert(canonical(output, absent));
  replaced.erase(std::filesystem::path());
  if (replaced.empty()) return;
  for (const auto& input : inputs) {
    if (replaced.contains(canonical(input, absent))) {
      fail("the output would overwrite {}, which is an input; choose another name", input.string());
    }
  }
}

void require_png_name(const std::filesystem::path& path) {
  if (lower_case(path.extension().string()) != ".png") {
    fail("{} is a picture, so its name must end in .png", path.string());
  }
  std::error_code absent;
  if (path.has_parent_path() && !is_directory(path.parent_path(), absent)) {
    fail("cannot write {}: there is no folder {}", path.string(), path.parent_path().string());
  }
}

}  // namespace conecl
