#include "host/opencl/program.hpp"

#include <iterator>

#include "host/base/fail.hpp"
#include "host/base/text.hpp"
#include "kernels_cl/embedded.hpp"

namespace conecl::ocl {
namespace {

void append_file(std::string_view file, std::string& source) {
  const auto found = embedded_kernel_files().find(file);
  if (found == embedded_kernel_files().end()) fail("there is no embedded kernel file {}", file);
  constexpr std::string_view directive = "#include \"";
  // The compiler decides which copy of a file counts, since an #include may stand inside an #if.
  source += fmt::format("#ifndef INCLUDED_{0}\n#define INCLUDED_{0}\n#line 1 \"{1}\"\n",
                        std::distance(embedded_kernel_files().begin(), found), file);
  int number = 0;
  for (const std::string_view line : split_lines(found->second)) {
    ++number;
    if (line.starts_with(directive)) {
      append_file(line.substr(directive.size(), line.rfind('"') - directive.size()), source);
      source += fmt::format("#line {} \"{}\"\n", number + 1, file);
    } else {
      source.append(line).push_back('\n');
    }
  }
  source += "#endif\n";
}

}  // namespace

std::string kernel_source(std::string_view file) {
  std::string source;
  append_file(file, source);
  return source;
}

cl::Program build_program(const cl::Context& context, const DeviceInfo& info,
                          const std::string& source, const std::string& options,
                          const BinaryCache& cache) {
  const std::vector<cl::Device> devices = context.getInfo<CL_CONTEXT_DEVICES>();
  const std::string key = fmt::format("{}\n{}\n{}\n{}\n{}\n{}", info.platform, info.name,
                                      info.opencl_version, info.driver, options, source);
  cl_int status = CL_SUCCESS;
  if (const auto binary = cache.load(key)) {
    cl::Program cached(context, devices, {*binary}, nullptr, &status);
    if (status == CL_SUCCESS && cached.build(devices, options.c_str()) == CL_SUCCESS) return cached;
  }
  cl::Program program(context, source, false, &status);
  check(status, "loading a kernel's source");
  status = program.build(devices, options.c_str());
  if (status != CL_SUCCESS) {
    fail("a kernel did not compile for {} (code {}, options {}). The compiler said:\n{}", info.name,
         status, options, program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(devices.front()));
  }
  // To hand out a binary, PoCL compiles a form of each kernel that suits any launch. Unless told to
  // run that form, as the command tells it, it compiles another at the first launch.
  if (!cache.is_on()) return program;
  const auto binaries = program.getInfo<CL_PROGRAM_BINARIES>(&status);
  if (status == CL_SUCCESS && binaries.size() == 1) cache.store(key, binaries.front());
  return program;
}

}  // namespace conecl::ocl
