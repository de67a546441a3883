#include <conecl/device_array.hpp>

#include "host/base/fail.hpp"
#include "host/memory/array_storage.hpp"
#include "host/memory/host_array.hpp"
#include "host/memory/staging.hpp"

namespace conecl {
namespace {

std::size_t bytes_of_floats(const Device& device, std::size_t count) {
  if (count > device.info().max_buffer / sizeof(float)) {
    fail("{} cannot hold an array of {} floats; its limit is {}", device.info().name, count,
         device.info().max_buffer / sizeof(float));
  }
  return count * sizeof(float);
}

void require_same_count(std::size_t on_host, std::size_t on_device) {
  if (on_host != on_device)
    fail("the host's array has {} values, and the device's {}", on_host, on_device);
}

}  // namespace

DeviceArray::DeviceArray(const Device& device, std::size_t size)
    : device_(device),
      size_(size),
      storage_(std::make_unique<ocl::ArrayStorage>(
          ocl::ArrayStorage{device.runtime().zeroed_buffer(bytes_of_floats(device, size))})) {
  // A driver may find only now that it has no room.
  ocl::check(device.runtime().compute_queue().finish(), "allocating an array");
}

DeviceArray::DeviceArray(const Device& device, std::span<const float> values)
    : DeviceArray(device, values.size()) {
  upload(values);
}

DeviceArray::DeviceArray(DeviceArray&&) noexcept = default;
DeviceArray& DeviceArray::operator=(DeviceArray&&) noexcept = default;
DeviceArray::~DeviceArray() = default;

const ocl::ArrayStorage& DeviceArray::storage() const {
  if (!storage_) fail("this DeviceArray has been moved from");
  return *storage_;
}

void DeviceArray::upload(std::span<const float> values) {
  const cl::Buffer& buffer = storage().buffer;
  require_same_count(values.size(), size_);
  if (values.empty()) return;
  ocl::check(device_.runtime().compute_queue().enqueueWriteBuffer(
                 buffer, CL_TRUE, 0, values.size_bytes(), values.data()),
             "copying to the device");
}

void DeviceArray::download(std::span<float> values) const {
  const cl::Buffer& buffer = storage().buffer;
  require_same_count(values.size(), size_);
  ocl::download_into(device_.runtime(), buffer, ocl::compute_after(device_.runtime(), {}),
                     std::as_writable_bytes(values));
}

}  // namespace conecl
