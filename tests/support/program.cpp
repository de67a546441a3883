#include "tests/support/program.hpp"

#include <fmt/core.h>
#include <sys/wait.h>

#include <cstdlib>

namespace conecl::test {

std::filesystem::path program_folder() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path();
}

Outcome run_conecl(const ScratchFolder& folder, const std::string& arguments,
                   const std::string& environment) {
  const ScratchFolder streams;
  const std::string command = fmt::format(
      "cd '{}' && {} '{}/conecl' {} >'{}' 2>'{}'", folder.path().string(), environment,
      program_folder().string(), arguments, (streams / "out").string(), (streams / "err").string());
  const int status = std::system(command.c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read_file(streams / "out"),
          read_file(streams / "err")};
}

}  // namespace conecl::test
