#include <toml++/toml.h>
#include <algorithm>
#include <array>
#include <conecl/devices.hpp>
#include <cstdlib>

#include "host/base/encodings.hpp"
#include "host/base/fail.hpp"
#include "host/base/nesting.hpp"
#include "host/base/text.hpp"
#include "host/base/vocabulary.hpp"
#include "host/files/user_files.hpp"
#include "host/opencl/requirements.hpp"

namespace conecl {
namespace {

constexpr std::array<std::string_view, 3> type_names{"cpu", "gpu", "accelerator"};

DeviceRequest parse_choice(std::string_view choice, std::string origin) {
  DeviceRequest request{.origin = std::move(origin)};
  const std::string word = lower_case(trimmed(choice));
  const auto* const type = std::find(type_names.begin(), type_names.end(), word);
  // Longer numbers are model names, such as 4090.
  if (const auto index = try_integer(word); index && word.size() <= 2) {
    request.index = static_cast<int>(*index);
  } else if (type != type_names.end()) {
    request.type = static_cast<DeviceType>(type - type_names.begin());
  } else if (word != "auto") {
    request.platform_or_name = word;
  }
  return request;
}

DeviceRequest parse_device_table(const toml::table& table) {
  constexpr std::array<std::string_view, 4> keys{"platform", "name", "type", "index"};
  DeviceRequest request;
  for (const auto& [spelling, value] : table) {
    const std::string_view key = keys.at(choose("key in [device]", spelling.str(), keys));
    if (key == "index") {
      request.index = value.is_integer() ? value.value<int>() : std::nullopt;
      if (!request.index) fail("index must be a whole number, without quotes");
      continue;
    }
    const auto text = value.value_exact<std::string>();
    if (!text) fail("{} must be text in quotes", key);
    if (key == "platform") request.platform = *text;
    if (key == "name") request.name = *text;
    if (key == "type") request.type = static_cast<DeviceType>(choose("type", *text, type_names));
  }
  return request;
}

std::optional<DeviceRequest> read_config(const std::filesystem::path& path) {
  try {
    const std::string text = decode_text(read_whole_file(path));
    require_modest_nesting(text);
    const toml::table config = toml::parse(text);
    std::optional<DeviceRequest> request;
    for (const auto& [name, table] : config) {
      if (!table.is_table()) fail("'{}' must stand below a line [device]", name.str());
      choose("table", name.str(), std::array<std::string_view, 1>{"device"});
      request = parse_device_table(*table.as_table());
      request->origin = fmt::format("[device] in {}", path.string());
    }
    return request;
  } catch (const toml::parse_error& error) {
    fail("config file {}, line {}: {}. It must be TOML", path.string(), error.source().begin.line,
         error.description());
  } catch (const Error& error) {
    fail("config file {}: {}", path.string(), error.what());
  }
}

// Mesa's llvmpipe is listed as an accelerator, since it takes the kernels of a GPU.
bool runs_on_cpu(const DeviceInfo& device) {
  return device.type == DeviceType::cpu || device.name.starts_with("llvmpipe");
}

bool matches(const DeviceInfo& device, const DeviceRequest& request) {
  const auto holds = [](const std::string& text, const std::string& part) {
    return lower_case(text).find(lower_case(part)) != std::string::npos;
  };
  // PoCL's platform is "Portable Computing Language"; only its version says "PoCL".
  const std::string platform =
      holds(device.opencl_version, "pocl") ? device.platform + " PoCL" : device.platform;
  return holds(platform, request.platform) && holds(device.name, request.name) &&
         holds(platform + '\n' + device.name, request.platform_or_name) &&
         (device.type == request.type.value_or(device.type) ||
          (request.type == DeviceType::cpu && runs_on_cpu(device)));
}

bool is_usable(const DeviceInfo& device) { return ocl::why_unusable(device).empty(); }

int preference(const DeviceInfo& device) {
  if (!is_usable(device)) return -1;
  if (device.type == DeviceType::gpu) return device.discrete ? 3 : 2;
  return device.type == DeviceType::cpu ? 1 : 0;
}

// A few devices have a comma in their names.
bool names_several(std::span<const DeviceInfo> devices, const DeviceRequest& request) {
  if (request.platform_or_name == "all") return true;
  return request.platform_or_name.find(',') != std::string::npos &&
         std::ranges::none_of(devices,
                              [&](const auto& device) { return matches(device, request); });
}

// Two platforms for the CPU would only compete for the same cores.
std::vector<DeviceInfo> all_but_second_cpus(std::span<const DeviceInfo> devices) {
  const auto cpu = std::ranges::max_element(devices, {}, [](const DeviceInfo& device) {
    return runs_on_cpu(device) ? preference(device) : -1;
  });
  std::vector<DeviceInfo> chosen;
  for (const DeviceInfo& device : devices) {
    if (is_usable(device) && (!runs_on_cpu(device) || device.platform == cpu->platform))
      chosen.push_back(device);
  }
  return chosen;
}

[[noreturn]] void refuse_request(std::span<const DeviceInfo> devices, const DeviceRequest& request,
                                 std::string_view kind) {
  std::string list;
  for (const DeviceInfo& device : devices) {
    list += fmt::format("\n  {}: {} ({}, {})", device.index, device.name, to_string(device.type),
                        device.platform);
    if (!is_usable(device)) list += ", unusable: " + ocl::why_unusable(device);
  }
  const std::string advice = driver_advice(devices);
  fail("no {} matches {}. These exist:{}{}{}", kind,
       request.origin.empty() ? "the request" : request.origin, list, advice.empty() ? "" : "\n",
       advice);
}

DeviceInfo most_preferred(const std::vector<DeviceInfo>& devices) {
  return *std::ranges::max_element(devices, {}, preference);
}

}  // namespace

std::string_view to_string(DeviceType type) { return type_names.at(static_cast<int>(type)); }

DeviceRequest configured_device(std::string_view choice, const std::filesystem::path& config) {
  // A config that was named is read even when overridden, so that a wrong path is reported.
  std::optional<DeviceRequest> request = config.empty() ? std::nullopt : read_config(config);
  if (!choice.empty()) return parse_choice(choice, vocabulary.setting("device", choice));
  const char* const variable = std::getenv("CONECL_DEVICE");
  if (variable != nullptr && *variable != '\0')
    return parse_choice(variable, fmt::format("CONECL_DEVICE={}", variable));
  std::error_code absent;
  const std::filesystem::path local = "conecl.toml";
  if (config.empty() && exists(local, absent)) request = read_config(local);
  const std::filesystem::path personal = config_path("conecl.toml");
  if (!request && exists(personal, absent)) request = read_config(personal);
  return request.value_or(DeviceRequest{});
}

DeviceInfo choose_device(std::span<const DeviceInfo> devices, const DeviceRequest& request) {
  if (devices.empty()) fail("there is no OpenCL device. {}", driver_advice(devices));
  if (names_several(devices, request)) return most_preferred(choose_devices(devices, request));
  std::vector<DeviceInfo> found;
  std::copy_if(devices.begin(), devices.end(), std::back_inserter(found),
               [&](const DeviceInfo& device) { return matches(device, request); });
  const int index = request.index.value_or(0);
  if (index < 0 || index >= std::ssize(found)) refuse_request(devices, request, "device");
  DeviceInfo chosen = request.index ? found[index] : most_preferred(found);
  if (!is_usable(chosen)) refuse_request(devices, request, "usable device");
  return chosen;
}

std::vector<DeviceInfo> choose_devices(std::span<const DeviceInfo> devices,
                                       const DeviceRequest& request) {
  if (devices.empty() || !names_several(devices, request)) return {choose_device(devices, request)};
  const std::string_view list = request.platform_or_name;
  if (std::ranges::none_of(devices, is_usable)) refuse_request(devices, request, "usable device");
  if (list == "all") return all_but_second_cpus(devices);
  std::vector<DeviceInfo> chosen;
  for (std::size_t first = 0; first <= list.size();) {
    const std::size_t end = std::min(list.find(',', first), list.size());
    const std::string_view entry = trimmed(list.substr(first, end - first));
    if (entry.empty() || entry == "all")
      fail("{} must name one device between each two commas, as in 0,1", request.origin);
    const DeviceRequest one = parse_choice(entry, fmt::format("'{}' in {}", entry, request.origin));
    const DeviceInfo device = choose_device(devices, one);
    if (std::ranges::count(chosen, device.index, &DeviceInfo::index) > 0) {
      fail("{} names device {} twice; {} gives each one's index", request.origin, device.index,
           vocabulary.device_list);
    }
    chosen.push_back(device);
    first = end + 1;
  }
  return chosen;
}

std::vector<Device> open_devices(const DeviceRequest& request) {
  const std::vector<DeviceInfo> chosen = choose_devices(list_devices(), request);
  return std::vector<Device>(chosen.begin(), chosen.end());
}

}  // namespace conecl
