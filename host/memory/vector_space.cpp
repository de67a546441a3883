#include "host/memory/vector_space.hpp"

#include "host/base/integers.hpp"
#include "host/base/ranges.hpp"
#include "host/memory/host_array.hpp"
#include "host/threads/heartbeat.hpp"
#include "host/threads/parallel.hpp"

namespace conecl::ocl {
namespace {

constexpr int band_rows = 8;  // BAND of vectors.cl.
constexpr std::size_t staging_bytes = 16 << 20;

std::vector<Range> pieces_of(const Vector& vector, Range planes) {
  return cut_into(planes, static_cast<int>(divide_up<std::size_t>(4 << 20, vector.plane_values())));
}

template <typename Values>
auto planes_in(Values& values, const Vector& vector, Range planes) {
  return std::span(values).subspan(vector.plane_values() * planes.first,
                                   vector.plane_values() * planes.count);
}

}  // namespace

Vector VectorSpace::zeros(const std::array<int, 3>& size) const {
  heartbeat();
  Vector vector{size};
  if (is_on_device()) {
    vector.on_device = runtime_.zeroed_buffer(sizeof(float) * vector.values());
  } else {
    extend(vector.on_host, vector.values());
  }
  return vector;
}

Vector VectorSpace::from(const std::array<int, 3>& size, std::vector<float> values) const {
  if (!is_on_device()) return {size, {}, std::move(values)};
  heartbeat();
  Vector vector{size, runtime_.buffer(sizeof(float) * values.size())};
  copy_in(vector.on_device, 0, values);
  return vector;
}

// A bus takes pinned memory several times faster than any other.
void VectorSpace::staged(std::size_t bytes, const Transfer& transfer) const {
  if (!runtime_.info().discrete || bytes < 1 << 20) return transfer(0, bytes, nullptr);
  const std::size_t most =
      is_on_device() ? staging_bytes : std::min<std::size_t>(staging_bytes, part_bytes_ / 32 * 4);
  const PinnedPool::Block pinned = runtime_.pinned_pool().borrow(most);
  for (std::size_t done = 0; done < bytes; done += most)
    transfer(done, std::min(most, bytes - done), pinned.get());
}

void VectorSpace::copy_in(const cl::Buffer& buffer, std::size_t first,
                          std::span<const float> values) const {
  staged(values.size_bytes(), [&](std::size_t done, std::size_t count, std::byte* pinned) {
    const std::span piece = std::as_bytes(values).subspan(done, count);
    if (pinned != nullptr) parallel_copy(piece, pinned);
    check(runtime_.compute_queue().enqueueWriteBuffer(buffer, CL_TRUE, sizeof(float) * first + done,
                                                      count,
                                                      pinned != nullptr ? pinned : piece.data()),
          "uploading a vector");
  });
}

void VectorSpace::copy_out(const cl::Buffer& buffer, std::size_t first,
                           std::span<float> values) const {
  staged(values.size_bytes(), [&](std::size_t done, std::size_t count, std::byte* pinned) {
    std::byte* const piece = &std::as_writable_bytes(values)[done];
    check(runtime_.compute_queue().enqueueReadBuffer(buffer, CL_TRUE, sizeof(float) * first + done,
                                                     count, pinned != nullptr ? pinned : piece),
          "downloading a vector");
    if (pinned != nullptr) parallel_copy({pinned, count}, piece);
  });
}

void VectorSpace::read(const Vector& vector, Range planes,
                       const std::function<void(Range, std::span<const float>)>& use) const {
  std::vector<float> copy;
  for (const Range piece : pieces_of(vector, planes)) {
    heartbeat();
    if (!is_on_device()) {
      use(piece, planes_in(vector.on_host, vector, piece));
      continue;
    }
    copy.resize(vector.plane_values() * piece.count);
    copy_out(vector.on_device, vector.plane_values() * piece.first, copy);
    use(piece, copy);
  }
}

std::vector<float> VectorSpace::values_of(const Vector& vector) const {
  return is_on_device() ? runtime_.download<float>(vector.on_device, vector.values())
                        : vector.on_host;
}

void VectorSpace::write(Vector& vector, const std::function<void(std::span<float>)>& fill) const {
  std::vector<float> copy;
  for (const Range piece : pieces_of(vector, {0, vector.size[2]})) {
    heartbeat();
    if (!is_on_device()) {
      fill(planes_in(vector.on_host, vector, piece));
      continue;
    }
    copy.resize(vector.plane_values() * piece.count);
    fill(copy);
    copy_in(vector.on_device, vector.plane_values() * piece.first, copy);
  }
}

int VectorSpace::group() const {
  if (runtime_.info().type == DeviceType::cpu) return 1;
  return static_cast<int>(std::min<std::size_t>(64, row_group(runtime_.info())));
}

Launcher& VectorSpace::launcher(const VectorKernel& kernel) {
  if (const auto known = launchers_.find(kernel.name); known != launchers_.end())
    return known->second;
  return launchers_
      .emplace(kernel.name,
               runtime_.kernel(kernel.file, std::string(kernel.name), {{"GROUP", group()}}))
      .first->second;
}

VectorSpace::Sums VectorSpace::run_in_parts(const VectorKernel& kernel,
                                            const std::array<int, 3>& size,
                                            std::span<const Operand> operands,
                                            const OnPart& on_part) {
  const Range all{0, size[2]};
  int thickness = all.count;
  if (!is_on_device()) {
    std::uint64_t plane_bytes = 0;
    for (const Operand& one : operands) plane_bytes += sizeof(float) * one.vector->plane_values();
    const auto fitting = static_cast<std::int64_t>(part_bytes_ / 8 * 7 / plane_bytes) -
                         std::int64_t{2} * kernel.halo;
    thickness = static_cast<int>(std::clamp<std::int64_t>(fitting, 1, all.count));
  }
  std::vector<cl::Buffer> buffers;
  for (const Operand& one : operands) {
    const std::size_t held = one.vector->plane_values() * (thickness + 2 * kernel.halo);
    buffers.push_back(is_on_device() ? one.vector->on_device
                                     : runtime_.buffer(sizeof(float) * held));
  }
  const std::size_t bands = divide_up(size[1], band_rows);
  if (const std::size_t bytes = sizeof(cl_float2) * bands * thickness; bytes > tallies_.bytes)
    tallies_ = {runtime_.buffer(bytes), bytes};

  Sums sums{};
  for (const Range planes : cut_into(all, thickness)) {
    heartbeat();
    const Range held = widened(planes, kernel.halo, all);
    for (std::size_t i = 0; i < operands.size() && !is_on_device(); ++i)
      copy_in(buffers[i], 0, planes_in(operands[i].vector->on_host, *operands[i].vector, held));
    on_part(Launch::of_groups(group(), bands * planes.count),
            {size[0], size[1], all.count, planes.first, held.first}, buffers);
    for (std::size_t i = 0; i < operands.size() && !is_on_device(); ++i) {
      if (Vector* const vector = operands[i].written) {
        copy_out(buffers[i], vector->plane_values() * (planes.first - held.first),
                 planes_in(vector->on_host, *vector, planes));
      }
    }
    if (!kernel.has_sums) continue;
    using Tally = std::array<float, 2>;
    for (const Tally tally : runtime_.download<Tally>(tallies_.buffer, bands * planes.count))
      sums = {sums[0] + tally[0], sums[1] + tally[1]};
  }
  return sums;
}

}  // namespace conecl::ocl
