#include "backends/opencl/discovery.h"

#include <algorithm>
#include <bit>
#include <mutex>
#include <set>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "backends/opencl/device_checks.h"
#include "base/bytes.h"
#include "base/text.h"
#include "validator/report/fault.h"

namespace assay::opencl {
namespace {

// A whole number of warps or wavefronts on current GPUs.
constexpr size_t kPreferredGroupSize = 64;

// Reads one device's properties, and remembers whether any read failed.
class Properties {
 public:
  Properties(cl_platform_id platform, cl_device_id device)
      : platform_(platform), device_(device) {}

  // Of a list, the first element.
  template <typename T>
  T Number(cl_device_info name) {
    const std::string bytes = Read(clGetDeviceInfo, device_, name);
    return bytes.size() < sizeof(T) ? 0 : LoadUnaligned<T>(bytes.data());
  }
  std::string Text(cl_device_info name) {
    return Trim(Read(clGetDeviceInfo, device_, name));
  }
  std::string PlatformName() {
    return Trim(Read(clGetPlatformInfo, platform_, CL_PLATFORM_NAME));
  }
  bool ok() const { return ok_; }

 private:
  template <typename Function, typename Object>
  std::string Read(Function get, Object object, cl_uint name) {
    size_t size = 0;
    ok_ = ok_ && get(object, name, 0, nullptr, &size) == CL_SUCCESS;
    std::string bytes(size, '\0');
    ok_ = ok_ && get(object, name, size, bytes.data(), nullptr) == CL_SUCCESS;
    return bytes;
  }

  static std::string Trim(const std::string& terminated) {
    std::string text = ToUtf8(terminated.substr(0, terminated.find('\0')));
    absl::StripAsciiWhitespace(&text);
    return text;
  }

  cl_platform_id platform_;
  cl_device_id device_;
  bool ok_ = true;
};

// Why the device cannot be used, or empty.
std::string FindProblem(Properties& device, const DeviceInfo& info) {
  // The full profile has the 64-bit integers that fixed-point arithmetic needs.
  const std::pair<bool, const char*> needs[] = {
      {device.Number<cl_bool>(CL_DEVICE_AVAILABLE), "it is not available"},
      {device.Number<cl_bool>(CL_DEVICE_COMPILER_AVAILABLE),
       "it has no compiler"},
      {device.Number<cl_bool>(CL_DEVICE_ENDIAN_LITTLE), "it is big-endian"},
      {device.Text(CL_DEVICE_PROFILE) == "FULL_PROFILE",
       "it lacks the full profile"},
      {device.Text(CL_DEVICE_OPENCL_C_VERSION) >= "OpenCL C 1.2",
       "it lacks OpenCL C 1.2"}};
  if (!device.ok()) return "its driver fails to describe it";
  for (const auto& [met, problem] : needs) {
    if (!met) return problem;
  }
  return std::string(Flatten(CheckAnswers(info)).message());
}

const char* KindName(cl_device_type type) {
  if (type & CL_DEVICE_TYPE_CPU) return "cpu";
  return type & CL_DEVICE_TYPE_GPU ? "gpu" : "accelerator";
}

DeviceCapabilities ReadAnswers(Properties& device) {
  // Sound drivers name some extensions twice.
  const std::set<std::string> extensions =
      absl::StrSplit(device.Text(CL_DEVICE_EXTENSIONS),
                     absl::ByAnyChar(" \t\n"), absl::SkipEmpty());
  const std::vector<std::string> words =
      absl::StrSplit(device.Text(CL_DEVICE_VERSION), ' ');
  return {
      .version = words.size() < 2 ? "" : absl::StrCat(words[0], " ", words[1]),
      .clock_mhz = device.Number<cl_int>(CL_DEVICE_MAX_CLOCK_FREQUENCY),
      .max_allocation_bytes =
          device.Number<cl_long>(CL_DEVICE_MAX_MEM_ALLOC_SIZE),
      .local_memory_bytes = device.Number<cl_long>(CL_DEVICE_LOCAL_MEM_SIZE),
      .max_group_size = static_cast<int64_t>(
          device.Number<size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE)),
      .extensions = {extensions.begin(), extensions.end()},
  };
}

DeviceInfo ReadInfo(Properties& device, int index) {
  return {
      .id = absl::StrCat("opencl:", index),
      .backend = BackendKind::kOpenCl,
      .index = index,
      .name = device.Text(CL_DEVICE_NAME),
      .kind = KindName(device.Number<cl_device_type>(CL_DEVICE_TYPE)),
      .compute_units = device.Number<cl_int>(CL_DEVICE_MAX_COMPUTE_UNITS),
      .memory_bytes = device.Number<cl_long>(CL_DEVICE_GLOBAL_MEM_SIZE),
      .details = absl::StrCat(device.PlatformName(), ", driver ",
                              device.Text(CL_DRIVER_VERSION)),
      .capabilities = ReadAnswers(device),
  };
}

Capabilities ReadCapabilities(Properties& device) {
  const size_t largest_group =
      std::min(device.Number<size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE),
               device.Number<size_t>(CL_DEVICE_MAX_WORK_ITEM_SIZES));
  const auto floats =
      device.Number<cl_device_fp_config>(CL_DEVICE_SINGLE_FP_CONFIG);
  return {
      .max_allocation = device.Number<cl_long>(CL_DEVICE_MAX_MEM_ALLOC_SIZE),
      .group_size = static_cast<int>(std::bit_floor(
          std::clamp<size_t>(largest_group, 1, kPreferredGroupSize))),
      .largest_group = static_cast<int64_t>(largest_group),
      .local_memory = device.Number<cl_long>(CL_DEVICE_LOCAL_MEM_SIZE),
      .half_arithmetic =
          absl::StrContains(device.Text(CL_DEVICE_EXTENSIONS), "cl_khr_fp16"),
      .exact_division = (floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0,
  };
}

// Calls a function that lists objects, once for their count and once for them.
// Having none is an error to OpenCL, so any error gives an empty list.
template <typename Object, typename Function, typename... Arguments>
std::vector<Object> List(Function list, Arguments... arguments) {
  cl_uint count = 0;
  if (list(arguments..., 0, nullptr, &count) != CL_SUCCESS) return {};
  std::vector<Object> objects(count);
  if (list(arguments..., count, objects.data(), nullptr) != CL_SUCCESS) {
    return {};
  }
  return objects;
}

}  // namespace

std::vector<DeviceDescription> DiscoverDevices() {
  // A driver starts up inside the first listing, where not all are thread-safe.
  static std::mutex mutex;
  const std::lock_guard lock(mutex);

  std::vector<DeviceDescription> found;
  for (cl_platform_id platform : List<cl_platform_id>(clGetPlatformIDs)) {
    for (cl_device_id id :
         List<cl_device_id>(clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL)) {
      Properties device(platform, id);
      DeviceDescription description = {
          platform, id, ReadInfo(device, static_cast<int>(found.size())),
          ReadCapabilities(device)};
      description.info.problem = FindProblem(device, description.info);
      found.push_back(std::move(description));
    }
  }
  return found;
}

absl::StatusOr<DeviceDescription> FindDevice(int index) {
  std::vector<DeviceDescription> devices = DiscoverDevices();
  if (devices.empty()) {
    return absl::FailedPreconditionError("no OpenCL device was found");
  }
  if (index < 0 || index >= std::ssize(devices)) {
    return absl::FailedPreconditionError(
        absl::StrCat("there is no device opencl:", index, "; the last is ",
                     devices.back().info.id));
  }
  const DeviceInfo& info = devices[index].info;
  if (info.problem.empty()) return std::move(devices[index]);
  return absl::FailedPreconditionError(
      absl::StrCat(info.id, " cannot be used: ", info.problem));
}

}  // namespace assay::opencl
