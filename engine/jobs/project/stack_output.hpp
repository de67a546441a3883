#pragma once

#include "engine/io/scan/scan_layout.hpp"
#include "engine/jobs/project/project_job.hpp"

namespace conecl::jobs {

/// Where the projections of a job go. Nothing appears before finish.
class StackOutput {
 public:
  virtual ~StackOutput() = default;

  /// Each view once, in rising order.
  virtual void write(const ProjectionSource& source, Range views, const Observer& observer) = 0;
  /// Returns the scan file that describes them.
  virtual std::filesystem::path finish() = 0;
};

/// A folder, unless the job's output is named as a stack. Throws Error if it would replace an
/// input.
std::unique_ptr<StackOutput> open_stack_output(const ProjectJob& job, const io::ScanLayout& layout,
                                               const Paths& inputs, const Observer& observer);

}  // namespace conecl::jobs
