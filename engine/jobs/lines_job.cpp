#include "engine/jobs/lines_job.hpp"

#include <algorithm>
#include <bitset>
#include <conecl/segment_io.hpp>
#include <conecl/volume_io.hpp>
#include <unordered_map>

#include "engine/io/files/input_file.hpp"
#include "engine/io/mesh/mesh_formats.hpp"
#include "engine/jobs/output_guard.hpp"
#include "host/base/fail.hpp"
#include "host/threads/heartbeat.hpp"

namespace conecl::jobs {
namespace {

/// A set of voxels in bricks of 8^3, which costs memory only where there are any.
class VoxelSet {
 public:
  /// Whether it was new.
  bool insert(const VoxelIndex& voxel) {
    std::uint64_t key = 0;
    std::size_t bit = 0;
    for (const std::int32_t index : voxel) {
      key = key * max_side + index / 8;
      bit = bit * 8 + index % 8;
    }
    std::bitset<512>& brick = bricks_[key];
    const bool is_new = !brick[bit];
    brick.set(bit);
    return is_new;
  }

 private:
  std::unordered_map<std::uint64_t, std::bitset<512>> bricks_;
};

std::uint64_t write_list(const Device& device, std::span<const Segment> segments,
                         const LinesJob& job, const Observer& observer) {
  constexpr std::size_t batch = 1 << 13;
  const char mark = io::extension_of(job.output) == ".csv" ? ',' : ' ';
  AtomicFile file(job.output);
  VoxelSet listed;
  std::size_t walked = 0;
  std::uint64_t count = 0;
  for (std::size_t first = 0; first < segments.size(); first += batch) {
    const auto part = segments.subspan(first, std::min(batch, segments.size() - first));
    std::vector<VoxelIndex> fresh;
    for (const VoxelIndex& voxel : trace_chains(device, part, job.grid, job.options).voxels) {
      heartbeat_at(++walked);
      if (listed.insert(voxel)) fresh.push_back(voxel);
    }
    io::append_records(file, fresh.size(), [&](std::size_t i, std::string& out) {
      // Not format_to, which clang cannot link against Debian's fmt 9.
      out += fmt::format("{1}{0}{2}{0}{3}\n", mark, fresh[i][0], fresh[i][1], fresh[i][2]);
    });
    count += fresh.size();
    observer.progress(static_cast<double>(first + part.size()) / segments.size());
  }
  file.commit();
  return count;
}

bool is_clipped(const Segment& segment, const Grid& grid) {
  for (int axis = 0; axis < 3; ++axis) {
    const auto [low, high] = std::minmax(segment.from[axis], segment.to[axis]);
    if (low < 0 || high >= grid.size[axis]) return true;
  }
  return false;
}

}  // namespace

Json draw_lines(const Device& device, const LinesJob& job, const Observer& observer) {
  validate(job.grid);
  const bool as_list =
      io::extension_of(job.output) == ".txt" || io::extension_of(job.output) == ".csv";
  if (!as_list && !is_volume_path(job.output)) {
    fail("{} must be a volume, such as .mha or .npy, or a list of voxels: .txt or .csv",
         job.output.string());
  }
  refuse_overwriting(as_list ? std::vector{job.output} : files_replaced_by(job.output),
                     {job.segments});
  std::unique_ptr<VolumeSink> writer;
  if (!as_list) writer = open_volume_writer(job.output, {PixelType::uint8, {{0, 255}}}, observer);

  const std::vector<Segment> segments = read_segments(job.segments);
  const auto clipped = std::ranges::count_if(
      segments, [&](const Segment& segment) { return is_clipped(segment, job.grid); });
  if (clipped > 0) {
    observer.note(fmt::format("{} of {} segments reach outside the volume and are clipped", clipped,
                              segments.size()));
  }
  const std::uint64_t voxels =
      as_list ? write_list(device, segments, job, observer)
              : voxelise(device, segments, job.grid, *writer, job.options, observer);
  if (voxels == 0)
    observer.warn("no segment passes through the volume, whose indices count from 0");
  return {{"voxels", voxels},
          {"segments", segments.size()},
          {"clipped", clipped},
          {"output", job.output.string()}};
}

}  // namespace conecl::jobs
