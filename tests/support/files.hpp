#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace conecl::test {

/// An empty folder that is removed with everything in it at the end of the test.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(std::string_view name) const { return path_ / name; }
  /// Writes a file in the folder and returns its path.
  std::filesystem::path write(std::string_view name, std::string_view content) const;

 private:
  std::filesystem::path path_;
};

std::string read_file(const std::filesystem::path& path);

/// A path under CONECL_TEST_DATA. Only for files named *_data_test.cpp.
std::filesystem::path data_path(std::string_view name);

}  // namespace conecl::test
