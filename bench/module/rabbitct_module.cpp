// The module that the RabbitCT runner loads. docs/performance.md says how to run it.

#include <conecl/export.hpp>
#include <cstdio>
#include <cstdlib>

#include "bench/module/rabbitct_interface.hpp"
#include "bench/rabbit/rabbit_file.hpp"
#include "host/base/fail.hpp"
#include "reconstruction/ct/projectors/backprojection_answer.hpp"
#include "reconstruction/ct/projectors/device_volume.hpp"

namespace conecl::bench {
namespace {

// A module cannot see which runner loaded it, which decides the border rule and the struct's
// length.
int runner_version() {
  const char* const text = std::getenv("CONECL_RABBITCT_VERSION");
  const std::string_view version = text == nullptr ? "2" : text;
  if (version != "1" && version != "2")
    fail("CONECL_RABBITCT_VERSION is '{}', not 1 or 2", version);
  return version == "1" ? 1 : 2;
}

class Module {
 public:
  explicit Module(const RabbitCtGlobalData& shared)
      : version_(runner_version()),
        tuning_(ocl::load_tuning(ocl::tuning_path(), device_.info())),
        grid_{.size = {static_cast<int>(shared.size), static_cast<int>(shared.size),
                       static_cast<int>(shared.size)},
              .spacing = {shared.voxel, shared.voxel, shared.voxel},
              .origin = {shared.first_voxel, shared.first_voxel, shared.first_voxel}},
        seen_{grid_.size, static_cast<int>(shared.columns), static_cast<int>(shared.rows)} {
    validate(grid_);
    fmt::print(stderr, "conecl: {}, with the border rule of RabbitCT version {}\n",
               device_.info().name, version_);
  }

  void take_view(const RabbitCtGlobalData& shared) {
    if (version_ == 2 &&
        (shared.view_number != seen_.views.size() || shared.view_number >= shared.views)) {
      fail("this runner does not count its views as version 2 does; set CONECL_RABBITCT_VERSION=1");
    }
    const std::span<const double, 12> stored(shared.matrix, 12);
    seen_.views.push_back(
        ct::voxel_matrix(from_column_major(stored), grid_, std::copysign(1.0, stored[11])));
    if (!volume_) start();
    volume_->upload({shared.image, std::size_t{shared.columns} * shared.rows}, views_, waiting_++);
    // The runner times only these calls. So the last one waits for the device, and where the runner
    // does not say which is last, each call that launches a batch does.
    const bool last = version_ == 2 && seen_.views.size() == shared.views;
    const bool launch = last || waiting_ == batch;
    if (launch) add_waiting();
    if (last || (launch && version_ == 1)) device_.runtime().finish();
  }

  void finish(float* result) {
    if (result == nullptr) fail("the runner gave no volume to fill");
    if (!volume_) fail("the runner gave no views");
    if (waiting_ > 0) add_waiting();
    volume_->download({result, grid_.voxels()});
  }

 private:
  ct::Border border() const { return version_ == 1 ? ct::Border::truncate : ct::Border::floor; }

  ct::KernelShape shape_for_seen() {
    ct::require_in_front(seen_);
    std::vector<ct::KernelShape> shapes =
        ct::fitting_shapes(device_.info(), Kernel::automatic, seen_, tuning_);
    // A CPU kernel fits any view, and the waiting ones already lie in its layout.
    if (std::string obstacle; volume_ && volume_->shape().by_columns()) {
      shapes = {ct::fit_kernel(device_.info(), volume_->shape().settings, seen_, obstacle)
                    .value_or(shapes.front())};
    }
    for (ct::KernelShape& shape : shapes) shape.settings.batch = shape.most_views = batch;
    Runtime& runtime = device_.runtime();
    const auto fault_of = [&](const ct::KernelShape& shape) {
      return ocl::fault_in(runtime, ct::backprojection_answer(runtime, shape, border()));
    };
    const auto warn_once = [this](const std::string& text) {
      if (!std::exchange(has_warned_, true)) fmt::print(stderr, "conecl: warning: {}\n", text);
    };
    return ct::first_sound(device_.info(), Kernel::automatic, shapes, fault_of,
                           {.on_warning = warn_once});
  }

  void start() {
    volume_.emplace(device_.runtime(), shape_for_seen(), seen_, border());
    views_ = volume_->make_batch({}).views;
  }

  // Matrices come one at a time, so the kernel is chosen again to fit all views so far.
  void add_waiting() {
    const ct::KernelShape shape = shape_for_seen();
    if (shape.by_columns() != volume_->shape().by_columns()) {
      fail("these views need two kinds of kernel; delete the tuning file");
    }
    if (shape != volume_->shape()) volume_->use(shape);
    volume_->add(volume_->make_batch(std::span(seen_.views).last(waiting_), views_));
    waiting_ = 0;
  }

  int version_;
  Device device_;
  ocl::Tuning tuning_;
  Grid grid_;
  ct::VoxelGeometry seen_;
  std::optional<ct::DeviceVolume> volume_;
  cl::Buffer views_;
  // It divides the 496 views of the RabbitCT data, so that no remainder escapes the timed calls.
  static constexpr int batch = 31;
  int waiting_ = 0;
  bool has_warned_ = false;
};

std::optional<Module> loaded;

// No exception may cross into the runner.
template <typename Step>
bool report_failure(const Step& step) {
  try {
    step();
    return true;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "conecl: error: %s\n", error.what());
    return false;
  }
}

}  // namespace
}  // namespace conecl::bench

using conecl::bench::loaded;
using conecl::bench::report_failure;

// NOLINTBEGIN(readability-identifier-naming): the runner looks these names up.
extern "C" {

CONECL_EXPORT bool RCTPrepareAlgorithm(RabbitCtGlobalData* /*shared*/) { return true; }

CONECL_EXPORT bool RCTLoadAlgorithm(RabbitCtGlobalData* shared) {
  return report_failure([&] { loaded.emplace(*shared); });
}

CONECL_EXPORT bool RCTAlgorithmBackprojection(RabbitCtGlobalData* shared) {
  return report_failure([&] { loaded.value().take_view(*shared); });
}

CONECL_EXPORT bool RCTFinishAlgorithm(RabbitCtGlobalData* shared) {
  return report_failure([&] { loaded.value().finish(shared->volume); });
}

CONECL_EXPORT bool RCTUnloadAlgorithm(RabbitCtGlobalData* /*shared*/) {
  return report_failure([] { loaded.reset(); });
}
}
// NOLINTEND(readability-identifier-naming)
