#include "reconstruction/filters/slab_filter.hpp"

#include "host/base/fail.hpp"
#include "host/base/integers.hpp"
#include "host/base/text.hpp"
#include "host/memory/memory_budget.hpp"

namespace conecl::filters {
namespace {

struct SlabBuffers {
  std::uint64_t total = 0;
  std::uint64_t largest = 0;
};

int slices_held(const ChainShape& shape, Range needed, int thickness) {
  return std::min(thickness + 2 * shape.reach, needed.count);
}

SlabBuffers slab_buffers(const SlabFilterJob& job, const ChainShape& shape, int thickness) {
  const std::uint64_t held =
      slices_held(shape, shape.with_halo(job.wanted, {0, job.size[2]}), thickness);
  const std::uint64_t input = held * shape.input.bytes(), between = held * shape.between_bytes;
  const std::uint64_t output = thickness * shape.output.bytes();
  const int outputs = std::min(job.outputs, divide_up(job.wanted.count, thickness));
  return {input + held * shape.working_bytes() + output * outputs + shape.kept_bytes,
          std::max({input, between, held * shape.scratch_bytes, output})};
}

}  // namespace

ChainShape SlabFilterJob::shape() const { return shape_chain(chain, size, type, by_slice); }

Range SlabFilterJob::needed() const { return shape().with_halo(wanted, {0, size[2]}); }

std::uint64_t SlabFilterJob::memory(int thickness) const {
  return slab_buffers(*this, shape(), thickness).total;
}

int SlabFilterJob::thickness_within(const DeviceInfo& device, std::uint64_t budget,
                                    std::uint64_t reserved) const {
  const ChainShape found = shape();
  for (int thickness = wanted.count; thickness > 0; --thickness) {
    const auto [total, largest] = slab_buffers(*this, found, thickness);
    if (total + reserved <= budget && largest <= device.max_buffer) return thickness;
  }
  const auto [total, largest] = slab_buffers(*this, found, 1);
  if (largest > device.max_buffer) {
    fail(
        "one slice of {} x {} voxels with the {} that the chain reaches on either side takes {}, "
        "but {} holds {} in one piece. Filter slice by slice, or with smaller windows",
        size[0], size[1], found.reach, format_bytes(largest), device.name,
        format_bytes(device.max_buffer));
  }
  ocl::refuse_budget(budget, total + reserved, size);
}

SlabFilter::SlabFilter(Runtime& runtime, const SlabFilterJob& job, int thickness,
                       slabs::SlabTap emit)
    : runtime_(runtime),
      shape_(job.shape()),
      needed_(job.needed()),
      left_(job.wanted),
      thickness_(std::min(thickness, left_.count)),
      emit_(std::move(emit)),
      runner_(runtime, job.chain, shape_, slices_held(shape_, needed_, thickness_)),
      held_{runtime.buffer(shape_.input.bytes() * slices_held(shape_, needed_, thickness_)),
            {needed_.first, 0}},
      outputs_(job.outputs) {}

cl::Event SlabFilter::add(const DeviceSlices& input) {
  const Range slices = input.slices;
  if (slices.first != held_.slices.end() || slices.end() > needed_.end()) {
    fail("the filter needs slices {} to {} next, but gets {} to {}", held_.slices.end(),
         needed_.end() - 1, slices.first, slices.end() - 1);
  }
  cl::Event read;
  while (left_.count > 0) {
    const int end = shape_.with_halo(next_slab(), needed_).end();
    const Range taken{held_.slices.end(), std::min(end, slices.end()) - held_.slices.end()};
    if (taken.count > 0) {
      read = copy_slices(runtime_, input, held_, taken, shape_.input.bytes());
      held_.slices.count += taken.count;
    }
    if (held_.slices.end() < end) break;
    emit_slab();
  }
  return read;
}

void SlabFilter::emit_slab() {
  const Range slab = next_slab();
  cl::Buffer& output = outputs_[slabs_++ % outputs_.size()];
  if (output() == nullptr) output = runtime_.buffer(shape_.output.bytes() * thickness_);
  runner_.run(held_, {output, slab});
  left_ = {slab.end(), left_.count - slab.count};
  if (left_.count > 0) keep_halo();
  emit_({output, slab});
}

void SlabFilter::keep_halo() {
  const int first = shape_.with_halo(next_slab(), needed_).first;
  const int end = held_.slices.end(), shift = first - held_.slices.first;
  const DeviceSlices moved{held_.voxels, {first, end - first}};
  // In steps of the shift, because the two ends of one copy may not overlap.
  for (int z = first; shift > 0 && z < end; z += shift) {
    copy_slices(runtime_, held_, moved, {z, std::min(shift, end - z)}, shape_.input.bytes());
  }
  held_ = moved;
}

}  // namespace conecl::filters
