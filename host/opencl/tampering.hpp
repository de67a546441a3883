#pragma once

#include <map>
#include <string>

namespace conecl::ocl {

/// How tests make a sound driver act like a faulty one. The keys are embedded files, as
/// Runtime::kernel is given them.
struct Tampering {
  std::map<std::string, std::string, std::less<>> sources;       ///< Compiled in a file's place.
  std::map<std::string, std::size_t, std::less<>> group_limits;  ///< Of the file's kernels.
};

}  // namespace conecl::ocl
