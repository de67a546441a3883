#pragma once

#include <conecl/device.hpp>
#include <conecl/export.hpp>
#include <memory>
#include <span>

namespace conecl {

namespace ocl {
struct ArrayStorage;
}

/// Floats that stay on a device between calls. They must fit in one of its buffers.
class DeviceArray {
 public:
  /// `size` zeros.
  CONECL_API DeviceArray(const Device& device, std::size_t size);
  CONECL_API DeviceArray(const Device& device, std::span<const float> values);
  CONECL_API DeviceArray(DeviceArray&&) noexcept;
  CONECL_API DeviceArray& operator=(DeviceArray&&) noexcept;
  CONECL_API ~DeviceArray();

  const Device& device() const { return device_; }
  /// 0 once it has been moved from.
  std::size_t size() const { return storage_ ? size_ : 0; }

  /// Both take exactly size() values, and return when the copy is done.
  CONECL_API void upload(std::span<const float> values);
  CONECL_API void download(std::span<float> values) const;

  /// For the library's own algorithms.
  const ocl::ArrayStorage& storage() const;

 private:
  Device device_;
  std::size_t size_;
  std::unique_ptr<ocl::ArrayStorage> storage_;
};

}  // namespace conecl
