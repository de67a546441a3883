#pragma once

#include <string>

#include "tests/support/files.hpp"

namespace conecl::test {

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;
};

/// Runs the conecl beside the test program in `folder`. `arguments` is read by the shell, and
/// `environment` is a list such as "A=1 B=2".
Outcome run_conecl(const ScratchFolder& folder, const std::string& arguments,
                   const std::string& environment = {});

/// The folder of the running test program.
std::filesystem::path program_folder();

}  // namespace conecl::test
