#include "engine/jobs/reconstruct/record.hpp"

#include <fmt/chrono.h>

#include <conecl/version.hpp>
#include <ctime>

#include "engine/io/formats/part_records.hpp"
#include "engine/io/formats/volume_layout.hpp"
#include "engine/io/scan/key_values.hpp"
#include "host/files/atomic_file.hpp"

namespace conecl::jobs {

fs::path record_path(const fs::path& output) {
  const fs::path location = io::output_location(output);
  std::string name = location.filename().string();
  // In the name of a set of slices, the number's placeholder would make the record a pattern too.
  if (const std::size_t first = name.find('%'); first != std::string::npos) {
    const std::size_t last = name.find_first_not_of("0123456789", first + 1);
    if (last != std::string::npos && name[last] == 'd') name.erase(first, last - first + 1);
  }
  if (name.starts_with('.')) name.insert(0, "slices");
  return location.parent_path() / name.append(io::record_ending);
}

fs::path write_record(const fs::path& output, ScanSettings settings, const Grid& grid,
                      const FdkReport& report, const DeviceInfo& device,
                      const std::optional<Range>& slices) {
  settings.volume.size = grid.size;
  settings.volume.voxel = grid.spacing;
  if (report.air) settings.fdk.normalisation.air = report.air;
  // On another device, rounding could tip a trial to another count.
  settings.fdk.solver.iterations = report.solver.iterations;
  settings.fdk.solver.subsets = report.solver.subsets;
  fs::path path = record_path(output);
  using io::toml_string;
  write_text_file(
      path, fmt::format(
                "# To repeat this run: conecl reconstruct THIS_FILE{} -o VOLUME\n\n{}\n"
                "[record]\nformat = 1\nversion = {}\ndate = {:%FT%TZ}\noutput = {}\ndevice = {}\n"
                "platform = {}\ndriver = {}\nkernel = {}\nrepaired_pixels = {}\nseconds = {:.3f}\n",
                slices ? fmt::format(" --slices {}:{}", slices->first, slices->end()) : "",
                to_toml(settings, absolute(path).parent_path()), toml_string(version()),
                fmt::gmtime(std::time(nullptr)), toml_string(output.filename().string()),
                toml_string(device.name), toml_string(device.platform), toml_string(device.driver),
                toml_string(to_string(report.kernel)), report.repaired_pixels, report.seconds));
  return path;
}

}  // namespace conecl::jobs
