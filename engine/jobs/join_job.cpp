#include "engine/jobs/join_job.hpp"

#include <algorithm>

#include "engine/io/formats/series.hpp"
#include "engine/io/formats/volume_parts.hpp"
#include "engine/io/volume/volume_draft.hpp"
#include "engine/jobs/describe.hpp"
#include "engine/jobs/output_guard.hpp"
#include "host/base/fail.hpp"

namespace conecl::jobs {
namespace {

io::StackPointer open_parts(const Paths& files, const Observer& observer) {
  std::vector<io::StackPointer> parts = io::open_each(files);
  const io::StackInfo& first = parts.front()->info();
  if (parts.size() > 1 && !io::lie_apart(parts)) {
    const io::StackInfo& second = parts[1]->info();
    if (first.has_spacing && second.has_spacing && first.grid.size[2] > 1 &&
        first.grid.origin == second.grid.origin) {
      fail("{} and {} overlap by {} slices; leave one out", files[0].string(), files[1].string(),
           std::min(first.grid.size[2], second.grid.size[2]));
    }
    if (const auto fault = io::numbering_fault(files)) fail("{}; make that part", *fault);
    observer.warn("the parts do not say where they lie, so they are joined in the order of names");
  }
  io::sort_by_place(parts);  // The names of parts need have no order.
  return io::stack_parts(std::move(parts));
}

}  // namespace

Json join_parts(const std::filesystem::path& pattern, const std::filesystem::path& output,
                const Observer& observer) {
  io::require_volume_writable(output);
  const Paths files = io::find_stacks(pattern);
  if (files.empty()) fail("no file matches {}", pattern.string());
  refuse_overwriting(files_replaced_by(output), files);
  const io::StackPointer whole = open_parts(files, observer);
  warn_of_doubts(pattern, whole->info(), observer);
  const io::VolumeTarget target{output, whole->info()};
  const Grid& grid = target.info.grid;
  refuse_overwriting(files_replaced_by(output), target.info.files);

  const auto writer = io::open_ordered_writer(target, observer);
  const std::size_t slice_bytes = target.slice_bytes();
  const int batch = static_cast<int>(
      std::clamp<std::size_t>((std::size_t{32} << 20) / slice_bytes, 1, grid.size[2]));
  std::vector<std::byte> buffer(batch * slice_bytes);
  for (int first = 0; first < grid.size[2]; first += batch) {
    const int count = std::min(batch, grid.size[2] - first);
    const std::span slices = std::span(buffer).first(count * slice_bytes);
    whole->read_images(first, slices);
    writer->write(first, slices);
    observer.progress(static_cast<double>(first + count) / grid.size[2]);
  }
  writer->finish();
  return {{"output", output.string()}, {"parts", files.size()}, {"size", grid.size}};
}

}  // namespace conecl::jobs
