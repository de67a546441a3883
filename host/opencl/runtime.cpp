#include "host/opencl/runtime.hpp"

#include <algorithm>
#include <conecl/pixels.hpp>
#include <conecl/version.hpp>

#include "host/base/digest.hpp"
#include "host/base/fail.hpp"
#include "host/base/integers.hpp"
#include "host/base/text.hpp"
#include "host/base/vocabulary.hpp"
#include "host/files/user_files.hpp"
#include "host/opencl/kernel_log.hpp"
#include "host/opencl/known_answer.hpp"
#include "host/opencl/quirks.hpp"
#include "host/opencl/requirements.hpp"
#include "kernels_cl/embedded.hpp"

namespace conecl::ocl {
namespace {

cl::Context open_context(const DeviceInfo& info) {
  const std::vector<cl::Device> devices = opencl_devices();
  if (info.index < 0 || info.index >= std::ssize(devices)) {
    fail("there is no device {}; see {}", info.index, vocabulary.device_list);
  }
  if (const std::string reason = why_unusable(info); !reason.empty())
    fail("{} cannot be used: {}", with_driver(info), reason);
  cl_int status = CL_SUCCESS;
  cl::Context context(devices[info.index], nullptr, nullptr, nullptr, &status);
  check(status, "opening " + info.name);
  return context;
}

bool has_float_images(const cl::Context& context) {
  std::vector<cl::ImageFormat> formats;
  context.getSupportedImageFormats(CL_MEM_READ_ONLY, CL_MEM_OBJECT_IMAGE2D_ARRAY, &formats);
  return std::ranges::any_of(formats, [](const cl::ImageFormat& format) {
    return format.image_channel_order == CL_R && format.image_channel_data_type == CL_FLOAT;
  });
}

// The device and driver, all that kernels are shaped by, and every kernel's source.
std::string circumstances(const DeviceInfo& info, const Tampering& tampering) {
  std::string sources;
  for (const auto& [file, text] : embedded_kernel_files()) sources += digest(text);
  for (const auto& [file, text] : tampering.sources) sources += file + digest(text);
  for (const auto& [file, limit] : tampering.group_limits) sources += file + std::to_string(limit);
  // With this, PoCL generates other code from the same program.
  if (const char* const form = std::getenv("POCL_WORK_GROUP_SPECIALIZATION")) sources += form;
  return fmt::format("verdict {} {}\n{}\n{}\n{}\n{}\n{} {} {} {} {}\n", version(), digest(sources),
                     info.platform, info.name, info.opencl_version, info.driver,
                     to_string(info.type), info.float_lanes, info.max_group_size, info.local_memory,
                     info.nvidia_generation);
}

// With a CPU driver's own small pages, first touches and TLB misses take longer than the kernels.
cl::Buffer in_huge_pages(const cl::Context& context, std::size_t bytes) {
  auto memory = std::make_unique<Pixels>(PixelType::uint8, bytes);
  cl_int status = CL_SUCCESS;
  cl::Buffer made(context, CL_MEM_USE_HOST_PTR, bytes, memory->bytes().data(), &status);
  check(status, "allocating " + format_bytes(bytes));
  const auto release = [](cl_mem /*buffer*/, void* owned) { delete static_cast<Pixels*>(owned); };
  check(made.setDestructorCallback(release, memory.release()), "allocating memory");
  return made;
}

cl::CommandQueue open_queue(const cl::Context& context) {
  cl_int status = CL_SUCCESS;
  cl::CommandQueue queue(context, CL_QUEUE_PROFILING_ENABLE, &status);
  check(status, "opening a queue");
  return queue;
}

// PoCL aborts if the process ends while it still compiles for a command that a failure left queued.
std::shared_ptr<Runtime> open_runtime(const DeviceInfo& info) {
  return {new Runtime(info), [](Runtime* runtime) {
            const std::unique_ptr<Runtime> owned(runtime);
            const DrainOnExit drain(*runtime);
          }};
}

}  // namespace

Runtime::Runtime(DeviceInfo info)
    : info_(std::move(info)),
      context_(open_context(info_)),
      compute_queue_(open_queue(context_)),
      upload_queue_(open_queue(context_)),
      download_queue_(open_queue(context_)),
      pinned_pool_(context_, upload_queue_),
      cache_(BinaryCache::for_user()) {
  info_.float_images = info_.float_images && (!info_.images || has_float_images(context_));
  tamper({});
}

void Runtime::tamper(Tampering tampering) {
  tampering_ = std::move(tampering);
  verdicts_.emplace(BinaryCache(cache_.is_on() ? cache_path("verdicts") : ""),
                    circumstances(info_, tampering_));
}

std::size_t Runtime::program_count() {
  const std::lock_guard lock(programs_mutex_);
  return programs_.size();
}

Launcher Runtime::kernel(std::string_view file, const std::string& name, const Defines& defines,
                         std::string_view appended) {
  // PoCL prints a count of warnings on standard error unless they are off.
  std::string options = "-cl-std=CL1.2 -w";
  options += fmt::format(" -DACCURATE_NATIVE_RECIP={:d}", has_accurate_native_recip(info_));
  for (const auto& [define, value] : defines) options += fmt::format(" -D{}={}", define, value);
  options += fmt::format(" -DNVIDIA_GENERATION={}", info_.nvidia_generation);
  if (repeats_kernel_code(info_)) options += " -DREPEATS_KERNEL_CODE=1";
  const auto cap = defines.find("MAX_REGISTERS");
  if (cap != defines.end() && cap->second > 0 && info_.nvidia_generation > 0) {
    options += fmt::format(" -cl-nv-maxrregcount={}", cap->second);
  }
  const std::string key = fmt::format("{} {} {}", file, options, appended);
  note_program(key);
  std::unique_lock lock(programs_mutex_);
  if (!programs_.contains(key)) {
    if (compiles_in_parallel(info_)) lock.unlock();
    const auto tampered = tampering_.sources.find(file);
    std::string source =
        tampered == tampering_.sources.end() ? kernel_source(file) : tampered->second;
    cl::Program program = build_program(context_, info_, source.append(appended), options, cache_);
    if (!lock.owns_lock()) lock.lock();
    programs_.emplace(key, std::move(program));
  }
  KernelLog::note_made(file, name);
  Launcher made = launcher(programs_.at(key), file, name);
  lock.unlock();
  const auto group = defines.find("GROUP");
  if (group == defines.end() || std::cmp_less_equal(group->second, made.group_limit())) return made;
  const std::size_t fitting = std::bit_floor(made.group_limit());
  Defines narrower = defines;
  narrower["GROUP"] = static_cast<long long>(fitting);
  made = kernel(file, name, narrower, appended);
  made.narrow_to(fitting);
  return made;
}

Launcher Runtime::launcher(const cl::Program& program, std::string_view file,
                           const std::string& name) const {
  cl_int status = CL_SUCCESS;
  const cl::Kernel kernel(program, name.c_str(), &status);
  check(status, "looking for the kernel " + name);
  std::size_t limit = info_.max_group_size;
  if (!understates_group_limits(info_)) {
    check(kernel.getWorkGroupInfo(context_.getInfo<CL_CONTEXT_DEVICES>().front(),
                                  CL_KERNEL_WORK_GROUP_SIZE, &limit),
          "asking for the limits of the kernel " + name);
  }
  const auto tampered = tampering_.group_limits.find(file);
  if (tampered != tampering_.group_limits.end()) limit = tampered->second;
  return {kernel, name, compute_queue_, std::max<std::size_t>(limit, 1)};
}

cl::Buffer Runtime::buffer(std::size_t bytes) const {
  if (bytes > info_.max_buffer) {
    fail("{} cannot hold an array of {}; its limit is {}", info_.name, format_bytes(bytes),
         format_bytes(info_.max_buffer));
  }
  if (info_.type == DeviceType::cpu && bytes >= 16 << 20) return in_huge_pages(context_, bytes);
  cl_int status = CL_SUCCESS;
  cl::Buffer made(context_, CL_MEM_READ_WRITE, std::max<std::size_t>(bytes, 4), nullptr, &status);
  check(status, "allocating " + format_bytes(bytes));
  return made;
}

cl::Buffer Runtime::zeroed_buffer(std::size_t bytes) const {
  const std::size_t whole_words = round_up(std::max<std::size_t>(bytes, 1), sizeof(cl_uint));
  cl::Buffer made = buffer(whole_words);
  fill(made, whole_words);
  return made;
}

cl::Buffer Runtime::upload_bytes(std::span<const std::byte> bytes) const {
  if (bytes.empty()) return zeroed_buffer(0);
  cl::Buffer made = buffer(bytes.size());
  // The upload queue, so that a small table does not wait behind long kernels.
  check(upload_queue_.enqueueWriteBuffer(made, CL_TRUE, 0, bytes.size(), bytes.data()),
        "copying to the device");
  check(upload_queue_.finish(), "copying to the device");
  return made;
}

void Runtime::download_bytes(const cl::Buffer& buffer, std::span<std::byte> bytes) const {
  if (bytes.empty()) return;
  check(compute_queue_.enqueueReadBuffer(buffer, CL_TRUE, 0, bytes.size(), bytes.data()),
        "copying from the device");
}

void Runtime::finish() const {
  for (const auto* queue : {&upload_queue_, &compute_queue_, &download_queue_}) {
    check(queue->finish(), "waiting for the device");
  }
}

DrainOnExit::~DrainOnExit() {
  runtime_.upload_queue().finish();
  runtime_.compute_queue().finish();
  runtime_.download_queue().finish();
}

}  // namespace conecl::ocl

namespace conecl {

Device::Device() : Device(configured_device()) {}
Device::Device(const DeviceRequest& request) : Device(choose_device(list_devices(), request)) {}
Device::Device(const DeviceInfo& info) : runtime_(ocl::open_runtime(info)) {}

const DeviceInfo& Device::info() const { return runtime_->info(); }

}  // namespace conecl
