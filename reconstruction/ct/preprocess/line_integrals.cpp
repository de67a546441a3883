#include "reconstruction/ct/preprocess/line_integrals.hpp"

#include <algorithm>
#include <cmath>

#include "host/base/integers.hpp"
#include "host/base/ranges.hpp"
#include "host/base/stopwatch.hpp"
#include "host/memory/staging.hpp"
#include "host/opencl/vector_width.hpp"
#include "host/threads/parallel.hpp"
#include "reconstruction/ct/preprocess/checks/probe.hpp"
#include "reconstruction/ct/preprocess/preprocess_answers.hpp"

namespace conecl::ct {
namespace {

// The structs of the same names in normalise.cl and correct.cl.
struct Band {
  cl_int columns, rows, first_row, counted_first, counted_end, output_first, output_end;
};
struct Faults {
  cl_float one_count;
  cl_int clumps_are_starved, tallest_gap;
};
struct Crop {
  cl_int input_columns, input_rows, input_first_row, left, top, columns, rows;
};

// A CPU's work-item takes a long run of vectors, so that starting it costs nothing beside them.
int vectors_per_item(int lanes) { return lanes == 1 ? 1 : 256; }

std::vector<float> progress_of_views(const ProjectionSource& source) {
  std::vector<float> progress(source.shape().views);
  for (int view = 0; view < std::ssize(progress); ++view)
    progress[view] = progress_of(source, view);
  return progress;
}

}  // namespace

LineIntegrals::LineIntegrals(Runtime& runtime, const ProjectionSource& source,
                             const Preparation& preparation, slabs::StageClock& clock)
    : runtime_(runtime),
      source_(source),
      preparation_(preparation),
      clock_(clock),
      shape_(source.shape()),
      is_corrected_(preparation.outlier_threshold > 0 || !preparation.view_offsets.empty() ||
                    !preparation.pixel_offsets.empty() || !preparation.beam_hardening.empty() ||
                    preparation.bin > 1 || preparation.region.columns < shape_.columns),
      lanes_(runtime.info().type == DeviceType::cpu ? ocl::vector_lanes(runtime.info()) : 1),
      normalise_(runtime.kernel("ct/preprocess/normalise.cl", "normalise",
                                {{"LANES", lanes_},
                                 {"VECTORS", vectors_per_item(lanes_)},
                                 {"RAW_TYPE", static_cast<int>(shape_.type)},
                                 {"REPAIR_RADIUS", repair_radius},
                                 {"DIM_COUNTS", dim_counts},
                                 {"FIELDS", preparation.fields()}})),
      view_offsets_(runtime.upload(preparation.view_offsets)),
      pixel_offsets_(runtime.upload(preparation.pixel_offsets)),
      coefficients_(runtime.upload(std::vector<float>(preparation.beam_hardening.begin(),
                                                      preparation.beam_hardening.end()))),
      repairs_(runtime.zeroed_buffer(shape_.views * sizeof(Repairs::InView))) {
  ocl::require(runtime, line_integrals_answer(runtime, shape_, preparation));
  upload_fields();
}

// One image at a time, since a large detector's are much of a small budget.
void LineIntegrals::upload_fields() {
  const Normalisation& given = preparation_.normalisation;
  const std::vector<std::uint8_t>& dead = preparation_.faults.dead;
  const int fields = preparation_.fields();
  std::vector<float> image;
  const auto upload = [&](bool is_used, const auto& value_at) {
    image.resize(is_used ? shape_.view_pixels() : 0);
    for (std::size_t i = 0; i < image.size(); ++i) image[i] = value_at(i);
    return runtime_.upload(image);
  };
  const auto dark = [&](std::size_t i) { return given.dark.empty() ? 0 : given.dark[i]; };
  const auto dark_or_dead = [&](std::size_t i) {
    // A pixel that one flat lacks would get a wrong blend.
    const bool lacks_flat =
        fields > 2 && !(given.flat[i] > dark(i) && given.flat_after[i] > dark(i));
    return lacks_flat || (!dead.empty() && dead[i] != 0) ? NAN : dark(i);
  };
  dark_ = fields == 2 && given.dark.empty() && dead.empty()
              ? runtime_.zeroed_buffer(sizeof(float) * shape_.view_pixels())
              : upload(fields > 0, dark_or_dead);
  const auto air = static_cast<float>(given.air.value_or(1));
  beam_ = upload(fields > 1, [&](std::size_t i) {
    return (given.flat.empty() ? air : given.flat[i]) - dark(i);
  });
  beam_change_ =
      upload(fields > 2, [&](std::size_t i) { return given.flat_after[i] - given.flat[i]; });
  progress_ = runtime_.upload(fields > 2 ? progress_of_views(source_) : std::vector<float>());
}

void LineIntegrals::stream(const Streaming& streaming, const Consume& consume) {
  const Range raw_rows = preparation_.raw_rows(streaming.rows, shape_.rows);
  const std::size_t view_bytes = shape_.row_bytes() * raw_rows.count;
  const std::size_t float_bytes =
      sizeof(float) * shape_.columns * normalised_rows(streaming.rows).count * streaming.group;
  cl::Buffer current = runtime_.buffer(float_bytes);
  cl::Buffer other = is_corrected_ ? runtime_.buffer(float_bytes) : cl::Buffer();
  const int staged_rows = std::max(streaming.staged_rows, raw_rows.count);
  ocl::Uploader uploader(runtime_, shape_.row_bytes() * staged_rows * streaming.group,
                         streaming.depth);
  profiler_.reset();
  if (streaming.takes_profiles) {
    const int columns = preparation_.region.columns / preparation_.bin;
    profiler_.emplace(runtime_, StackShape{shape_.views, columns, streaming.rows.count},
                      streaming.group);
  }

  for (const Range views : cut_into(overlap(streaming.views, {0, shape_.views}), streaming.group)) {
    const auto fill = [&](std::span<std::byte> piece) {
      const Stopwatch watch;
      parallel_for(views.count, [&](std::size_t i) {
        source_.read(views.first + static_cast<int>(i), raw_rows,
                     piece.subspan(i * view_bytes, view_bytes));
      });
      clock_.count(&StageSeconds::read, watch.seconds());
    };
    uploader.send(view_bytes * views.count, fill,
                  [&](const cl::Buffer& raw, const cl::Event& sent) {
                    return normalise(raw, clock_.count(&StageSeconds::upload, sent), streaming.rows,
                                     views, current);
                  });
    if (preparation_.outlier_threshold > 0) {
      remove_outliers(current, raw_rows, views, other);
      std::swap(current, other);
    }
    if (is_corrected_) {
      correct_and_bin(current, raw_rows, streaming.rows, views, other);
      std::swap(current, other);
    }
    if (profiler_) profiler_->add(current, views);
    consume(current, views);
  }
  // The bands of rising slabs overlap or touch, so one range remembers them all.
  counted_rows_ = hull(counted_rows_, normalised_rows(streaming.rows));
}

void LineIntegrals::count_beyond(Range rows) {
  counted_rows_ = rows.count > 0 ? normalised_rows(rows) : Range{};
  rows_left_out_ = counted_rows_.count;
  repairs_ = runtime_.zeroed_buffer(shape_.views * sizeof(Repairs::InView));
}

Repairs LineIntegrals::repairs() const {
  return {runtime_.download<Repairs::InView>(repairs_, shape_.views),
          std::uint64_t{1} * (counted_rows_.count - rows_left_out_) * shape_.columns};
}

// With no step after it, normalise gives out just the rows that are wanted.
Range LineIntegrals::normalised_rows(Range rows) const {
  if (is_corrected_) return preparation_.raw_rows(rows, shape_.rows);
  return {preparation_.region.first_row + rows.first, rows.count};
}

cl::Event LineIntegrals::normalise(const cl::Buffer& raw, const cl::Event& arrived, Range rows,
                                   Range views, const cl::Buffer& output) {
  const Range raw_rows = preparation_.raw_rows(rows, shape_.rows);
  const Range given = normalised_rows(rows);
  const int items = divide_up(shape_.columns * given.count, lanes_ * vectors_per_item(lanes_));
  ocl::Launch launch = runtime_.over(items, views.count);
  if (lanes_ > 1) launch.group = {1, 1, 1};
  launch.after = {arrived};
  const Band band{shape_.columns,
                  raw_rows.count,
                  raw_rows.first,
                  counted_rows_.first,
                  counted_rows_.end(),
                  given.first - raw_rows.first,
                  given.end() - raw_rows.first};
  const PixelFaults& found = preparation_.faults;
  const Faults faults{found.one_count, found.clumps_are_starved ? 1 : 0, found.tallest_gap};
  return clock_.count(&StageSeconds::prepare,
                      normalise_(launch, raw, band, faults, dark_, beam_, beam_change_, progress_,
                                 output, repairs_, views.first));
}

void LineIntegrals::remove_outliers(const cl::Buffer& input, Range raw_rows, Range views,
                                    const cl::Buffer& output) {
  const ocl::Launch launch = runtime_.over(shape_.columns, raw_rows.count, views.count);
  const auto threshold = static_cast<float>(preparation_.outlier_threshold);
  clock_.count(&StageSeconds::prepare,
               correction_kernel("remove_outliers")(launch, input, shape_.columns, raw_rows.count,
                                                    threshold, output));
}

void LineIntegrals::correct_and_bin(const cl::Buffer& input, Range raw_rows, Range rows,
                                    Range views, const cl::Buffer& output) {
  const PixelRegion& region = preparation_.region;
  const Crop crop{.input_columns = shape_.columns,
                  .input_rows = raw_rows.count,
                  .input_first_row = raw_rows.first,
                  .left = region.first_column,
                  .top = region.first_row + rows.first * preparation_.bin,
                  .columns = region.columns / preparation_.bin,
                  .rows = rows.count};
  const ocl::Launch launch = runtime_.over(crop.columns, crop.rows, views.count);
  clock_.count(&StageSeconds::prepare,
               correction_kernel("correct_and_bin")(launch, input, crop, view_offsets_, views.first,
                                                    pixel_offsets_, coefficients_, output));
}

ocl::Launcher LineIntegrals::correction_kernel(const std::string& name) const {
  return runtime_.kernel("ct/preprocess/correct.cl", name,
                         {{"BIN", preparation_.bin},
                          {"TERMS", std::ssize(preparation_.beam_hardening)},
                          {"VIEW_OFFSETS", !preparation_.view_offsets.empty()},
                          {"PIXEL_OFFSETS", !preparation_.pixel_offsets.empty()}});
}

}  // namespace conecl::ct
