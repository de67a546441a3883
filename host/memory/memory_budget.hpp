#pragma once

#include <algorithm>
#include <array>
#include <conecl/device.hpp>
#include <cstdint>
#include <functional>

#include "host/base/out_of_memory.hpp"

namespace conecl::ocl {

/// The bytes that a job may use on a device: `requested` as far as the device has them, or for 0 a
/// share that leaves room for the display and other programs. A request, and the host's memory, are
/// divided among the job's `devices`.
std::uint64_t memory_budget(const DeviceInfo& device, std::uint64_t requested, int devices = 1);

/// How much of one device's budget may lie in the host's memory.
std::uint64_t host_budget(int devices = 1);

/// The smallest whole number of mebibytes, in bytes, that is `enough`.
std::uint64_t least_budget(const std::function<bool(std::uint64_t bytes)>& enough);

/// The setting that allows so many bytes, in whole mebibytes, for a message.
std::string memory_setting(std::uint64_t bytes);

/// Throws TooLittleMemory for a job on slices of `size`.
[[noreturn]] void refuse_budget(std::uint64_t budget, std::uint64_t least,
                                const std::array<int, 3>& size);

inline std::vector<DeviceInfo> infos_of(std::span<const Device> devices) {
  std::vector<DeviceInfo> infos;
  for (const Device& device : devices) infos.push_back(device.info());
  return infos;
}

/// `plan(device, budget)` for each device. TooLittleMemory states the least that suits all.
template <typename MakePlan>
auto plan_each(std::span<const DeviceInfo> devices, std::uint64_t requested,
               const std::array<int, 3>& size, const MakePlan& plan) {
  if (devices.empty()) throw Error("the list of devices is empty");
  std::vector<decltype(plan(devices[0], requested))> plans;
  std::uint64_t budgets = 0;
  std::uint64_t least = 0;
  for (const DeviceInfo& device : devices) {
    const std::uint64_t budget = memory_budget(device, requested, static_cast<int>(devices.size()));
    budgets += budget;
    try {
      plans.push_back(plan(device, budget));
    } catch (const TooLittleMemory& refusal) {
      least = std::max(least, refusal.least());
    }
  }
  if (least > 0) refuse_budget(budgets, least * devices.size(), size);
  return plans;
}

}  // namespace conecl::ocl
