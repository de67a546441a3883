#include "reconstruction/filters/chain_shape.hpp"

#include <algorithm>
#include <limits>

#include "host/base/fail.hpp"
#include "reconstruction/filters/step.hpp"

namespace conecl::filters {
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

}  // namespace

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
    if (step->scratch_blocks > 0) {
      shape.scratch_bytes = std::max(shape.scratch_bytes, scratch_bytes(shape.output));
      shape.scratch_blocks = std::max(shape.scratch_blocks, step->scratch_blocks);
    }
  }
  if (written.size() > 1) {
    shape.between_bytes = *std::max_element(written.begin(), written.end() - 1);
    shape.between_buffers = written.size() > 2 ? 2 : 1;
  }
  return shape;
}

ChainShape shape_chain(const FilterChain& chain, const std::array<int, 3>& size, PixelType type,
                       bool by_slice) {
  const ChainShape shape = shape_chain(chain, {size[0], size[1], 1, type}, !by_slice);
  if (shape.output.channels != 1) fail("the chain ends in colour, which a volume cannot hold");
  return shape;
}

bool measures(const FilterChain& chain) {
  return std::ranges::any_of(chain.steps(), [](const auto& step) { return step->measures; });
}

}  // namespace conecl::filters
