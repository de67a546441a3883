#include "reconstruction/ct/fdk/job_kernels.hpp"

#include "reconstruction/ct/projectors/kernel_race.hpp"

namespace conecl::ct {
namespace {

std::vector<KernelShape> shapes_for(const DeviceInfo& device, const FdkJob& job) {
  return fitting_shapes(device, job.kernel, job.geometry,
                        ocl::load_tuning(ocl::tuning_path(), device));
}

FilterShape filter_before(const KernelShape& shape, const DeviceInfo& device, const FdkJob& job) {
  return shape_filter(device, job.weights, job.filtered_geometry().columns, shape.by_columns());
}

}  // namespace

JobKernels likely_kernels(const DeviceInfo& device, const FdkJob& job) {
  const KernelShape shape = shapes_for(device, job).front();
  return {shape, filter_before(shape, device, job)};
}

JobKernels settle_kernels(Runtime& runtime, const FdkJob& job, const Observer& /*observer*/) {
  std::vector<KernelShape> shapes = shapes_for(runtime.info(), job);
  if (repays_race(runtime.info(), job.geometry)) put_faster_first(runtime, job.geometry, shapes);
  return {shapes.front(), filter_before(shapes.front(), runtime.info(), job)};
}

}  // namespace conecl::ct
