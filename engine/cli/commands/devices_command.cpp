#include "engine/cli/arguments/device_flags.hpp"
#include "engine/cli/output/result_text.hpp"
#include "host/base/text.hpp"
#include "host/opencl/requirements.hpp"

namespace conecl::cli {
namespace {

std::string describe_device(Json device) {
  for (const char* key : {"memory", "max_buffer", "local_memory"})
    device[key] = format_bytes(device.at(key));
  if (device.at("discrete") == true) device["type"] = fill("discrete {type}", device);
  device["images"] =
      fill(device.at("images") == true ? "up to {max_image_side} pixels a side" : "none", device);
  if (device.at("embedded_profile") == true)
    device["opencl_version"] = fill("{opencl_version}, embedded profile", device);
  return fill(device.at("chosen") == true ? "* {index}: {name}  (chosen)\n" : "  {index}: {name}\n",
              device) +
         fill(
             "     platform  {platform}; {opencl_version}; driver {driver}\n"
             "     compute   {type}, {compute_units} units, {float_lanes} floats a vector, "
             "{max_group_size} work-items a group\n"
             "     memory    {memory}, {max_buffer} in one buffer, {local_memory} local\n"
             "     images    {images}\n",
             device) +
         (device.at("unusable").is_null() ? "" : fill("     unusable  {unusable}\n", device));
}

void run_devices(const JobArguments& arguments) {
  const std::vector<DeviceInfo> devices = list_devices();
  const int chosen = choose_device(devices, arguments.device.request()).index;
  Json list = Json::array();
  for (const DeviceInfo& device : devices) {
    Json& entry = list.emplace_back(jobs::listing(device));
    entry["chosen"] = device.index == chosen;
    const std::string reason = ocl::why_unusable(device);
    entry["unusable"] = reason.empty() ? Json() : Json(reason);
    if (!arguments.json) fmt::print("{}", describe_device(entry));
  }
  if (arguments.json) print_json(list);
  const std::string advice = driver_advice(devices);
  if (!advice.empty()) fmt::print(stderr, "{}\n", advice);
}

}  // namespace

void add_devices(Command& program) {
  Command command = program.subcommand("devices", "List OpenCL devices, and which one is chosen",
                                       "conecl devices --device gpu");
  auto& arguments = command.runs(run_devices);
  arguments.declare_device_and_json(command, "Print the list as JSON");
}

}  // namespace conecl::cli
