#include "reconstruction/filters/chain_runner.hpp"

#include <algorithm>

#include "host/opencl/pacer.hpp"
#include "reconstruction/filters/step_answer.hpp"

namespace conecl::filters {

ChainRunner::ChainRunner(Runtime& runtime, const FilterChain& chain, const ChainShape& shape,
                         int most_slices)
    : runtime_(runtime), shape_(shape) {
  std::vector<cl::Buffer> scratch(shape.scratch_blocks);
  for (cl::Buffer& block : scratch) block = runtime.buffer(shape.scratch_bytes * most_slices);
  ImageFormat format = shape.input;
  for (int step = 0; step < std::ssize(chain.steps()); ++step) {
    const FilterStep& next = *chain.steps()[step];
    const StepSetup setup{
        .runtime = runtime, .input = format, .is_3d = shape.is_3d, .scratch = scratch};
    for (FilterPass& pass : next.prepare(with_known_answer(next, setup))) {
      if (!pass.measurement) {
        format = pass.output;
        ++writing_passes_;
      }
      passes_.push_back({std::move(pass), step});
    }
  }
  for (int i = 0; i < std::min(writing_passes_ - 1, 2); ++i) {
    between_.push_back(runtime.buffer(shape.between_bytes * most_slices));
  }
}

cl::Event ChainRunner::run(const DeviceSlices& source, const DeviceSlices& target) {
  cl::Event last;
  if (writing_passes_ == 0) {
    last = copy_slices(runtime_, source, target, target.slices, shape_.input.bytes());
  }
  DeviceSlices current = source;
  int reach_left = shape_.reach;
  int written = 0;
  ocl::Pacer pacer(runtime_);
  for (const auto& [pass, step] : passes_) {
    if (pass.measurement) {
      last = pass.run(current, {{}, target.slices});
      continue;
    }
    reach_left -= pass.reach;
    const DeviceSlices next = ++written == writing_passes_
                                  ? target
                                  : DeviceSlices{between_[(written - 1) % 2],
                                                 widened(target.slices, reach_left, source.slices)};
    last = pass.run(current, next);
    pacer.add(last);
    current = next;
  }
  return last;
}

std::vector<Measurement> ChainRunner::measurements() const {
  std::vector<Measurement> found;
  for (const auto& [pass, step] : passes_) {
    if (pass.measurement) found.emplace_back(pass.measurement()).step = step;
  }
  return found;
}

}  // namespace conecl::filters
