#include "reconstruction/filters/chain_runner.hpp"

#include <algorithm>
#include <limits>

#include "host/fail.hpp"

namespace conecl {
namespace {

ImageFormat output_of(const FilterStep& step, const ImageFormat& input, bool is_3d) {
  try {
    if (step.needs_3d && !is_3d) fail("it reaches along z, so it needs a volume filtered in 3-D");
    const bool is_wide = input.type == PixelType::uint32 || input.type == PixelType::int32;
    if (is_wide && !step.takes_32_bit_integers) {
      fail("it cannot take {} exactly; put convert:type=float32 before it", to_string(input.type));
    }
    return step.output ? step.output(input) : input;
  } catch (const Error& error) {
    fail("step {}: {}", step.name, error.what());
  }
}

Range widened(Range wanted, int reach, Range whole) {
  const int first = std::max(wanted.first - reach, whole.first);
  return {first, std::min(wanted.end() + reach, whole.end()) - first};
}

}  // namespace

Range ChainShape::with_halo(Range wanted, Range whole) const {
  return widened(wanted, reach, whole);
}

ChainShape shape_chain(const FilterChain& chain, const ImageFormat& input, bool is_3d) {
  validate(input);
  if (input.row_values() * input.rows > std::numeric_limits<std::uint32_t>::max()) {
    fail("{} x {} pixels with {} channels are more than the 2^32 - 1 values that a filter takes",
         input.columns, input.rows, input.channels);
  }
  ChainShape shape{input, input, is_3d};
  std::vector<std::size_t> written;
  for (const auto& step : chain.steps()) {
    shape.output = output_of(*step, shape.output, is_3d);
    if (step->measures) continue;
    if (is_3d && step->reach > 0 && shape.kept_bytes > 0) {
      fail("step {}: in 3-D it cannot follow integral. Put it before, or in a chain of its own",
           step->name);
    }
    if (is_3d && step->sums_along_z) shape.kept_bytes += 2 * shape.output.bytes();
    if (is_3d) shape.reach += step->reach;
    if (is_3d && step->through_floats) {
      written.push_back(sizeof(float) * shape.output.row_values() * input.rows);
    }
    written.push_back(shape.output.bytes());
  }
  if (written.size() > 1) {
    shape.between_bytes = *std::max_element(written.begin(), written.end() - 1);
    shape.between_buffers = written.size() > 2 ? 2 : 1;
  }
  return shape;
}

ChainRunner::ChainRunner(Runtime& runtime, const FilterChain& chain, const ChainShape& shape,
                         int most_slices)
    : runtime_(runtime), shape_(shape) {
  ImageFormat format = shape.input;
  for (int step = 0; step < std::ssize(chain.steps()); ++step) {
    for (FilterPass& pass : chain.steps()[step]->prepare({runtime, format, shape.is_3d})) {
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

cl::Event ChainRunner::run(const FilterBlock& source, const FilterBlock& target) {
  cl::Event last;
  if (writing_passes_ == 0) {
    last = copy_slices(runtime_, source, target, target.slices, shape_.input.bytes());
  }
  FilterBlock current = source;
  int reach_left = shape_.reach;
  int written = 0;
  for (const auto& [pass, step] : passes_) {
    if (pass.measurement) {
      last = pass.run(current, {{}, target.slices});
      continue;
    }
    reach_left -= pass.reach;
    const FilterBlock next = ++written == writing_passes_
                                 ? target
                                 : FilterBlock{between_[(written - 1) % 2],
                                               widened(target.slices, reach_left, source.slices)};
    last = pass.run(current, next);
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

cl::Event copy_slices(Runtime& runtime, const FilterBlock& from, const FilterBlock& to,
                      Range slices, std::size_t slice_bytes) {
  const cl::CommandQueue& queue = runtime.compute_queue();
  cl::Event copied;
  check(queue.enqueueCopyBuffer(from.values, to.values,
                                slice_bytes * (slices.first - from.slices.first),
                                slice_bytes * (slices.first - to.slices.first),
                                slice_bytes * slices.count, nullptr, &copied),
        "copying slices on the device");
  check(queue.flush(), "copying slices on the device");
  return copied;
}

}  // namespace conecl
