#pragma once

#include <array>
#include <conecl/range.hpp>
#include <functional>
#include <map>
#include <tuple>
#include <vector>

#include "host/opencl/runtime.hpp"

namespace conecl::ocl {

/// Planes of rows of floats, in one of two places.
struct Vector {
  std::array<int, 3> size{};
  cl::Buffer on_device;
  std::vector<float> on_host;

  std::size_t plane_values() const { return std::size_t{1} * size[0] * size[1]; }
  std::size_t values() const { return plane_values() * size[2]; }
};

/// A vector that a kernel takes. One that is not const is written.
struct Operand {
  Operand(const Vector& read) : vector(&read) {}                     // NOLINT(*-explicit-*)
  Operand(Vector& changed) : vector(&changed), written(&changed) {}  // NOLINT(*-explicit-*)

  const Vector* vector;
  Vector* written = nullptr;
};

/// A kernel that is written with vectors.cl.
struct VectorKernel {
  std::string_view file;
  std::string_view name;
  bool has_sums = false;
  int halo = 0;  ///< The planes before and after that it reads, of vectors that it does not write.
};

/// Makes vectors and runs kernels on them, wherever they lie. The results do not depend on that.
class VectorSpace {
 public:
  using Sums = std::array<double, 2>;

  /// With `part_bytes`, vectors lie on the host, and pass through the device in parts of at most
  /// that size, or of one plane and its halo.
  explicit VectorSpace(Runtime& runtime, std::uint64_t part_bytes = 0)
      : runtime_(runtime), part_bytes_(part_bytes) {}

  bool is_on_device() const { return part_bytes_ == 0; }

  Vector zeros(const std::array<int, 3>& size) const;
  Vector from(const std::array<int, 3>& size, std::vector<float> values) const;
  /// Shows `use` some planes on the host, in rising pieces.
  void read(const Vector& vector, Range planes,
            const std::function<void(Range planes, std::span<const float>)>& use) const;
  std::vector<float> values_of(const Vector& vector) const;
  /// Has `fill` give all planes, in rising pieces.
  void write(Vector& vector, const std::function<void(std::span<float>)>& fill) const;

  /// Runs over `size`, which is that of the operands or has fewer planes. An operand may have
  /// planes of its own shape. It waits for the device only if there are sums.
  template <std::size_t Count, typename... Scalars>
  Sums run(const VectorKernel& kernel, const std::array<int, 3>& size,
           const std::array<Operand, Count>& operands, const Scalars&... scalars) {
    Launcher& launch = launcher(kernel);
    const auto on_part = [&](const Launch& groups, const Part& part,
                             std::span<const cl::Buffer> buffers) {
      return [&]<std::size_t... I>(std::index_sequence<I...>) {
        return launch(groups, part, tallies_.buffer, buffers[I]..., scalars...);
      }
      (std::make_index_sequence<Count>());
    };
    return run_in_parts(kernel, size, operands, on_part);
  }

 private:
  // The struct Part of vectors.cl.
  struct Part {
    cl_int columns, rows, planes, first_plane, first_held;
  };
  using OnPart = std::function<cl::Event(const Launch&, const Part&, std::span<const cl::Buffer>)>;
  using Transfer = std::function<void(std::size_t done, std::size_t count, std::byte* pinned)>;
  struct Room {
    cl::Buffer buffer;
    std::size_t bytes = 0;
  };

  int group() const;
  Launcher& launcher(const VectorKernel& kernel);
  Sums run_in_parts(const VectorKernel& kernel, const std::array<int, 3>& size,
                    std::span<const Operand> operands, const OnPart& on_part);
  void staged(std::size_t bytes, const Transfer& transfer) const;
  void copy_in(const cl::Buffer& buffer, std::size_t first, std::span<const float> values) const;
  void copy_out(const cl::Buffer& buffer, std::size_t first, std::span<float> values) const;

  Runtime& runtime_;
  std::uint64_t part_bytes_;
  std::map<std::string_view, Launcher> launchers_;
  Room tallies_;
};

}  // namespace conecl::ocl
