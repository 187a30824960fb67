#ifndef ASSAY_BACKENDS_BACKEND_KIND_H_
#define ASSAY_BACKENDS_BACKEND_KIND_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace assay {

enum class BackendKind : uint8_t { kReference, kCpu, kOpenCl };
inline constexpr size_t kBackendKindCount = 3;

constexpr const char* BackendName(BackendKind kind) {
  constexpr const char* kNames[kBackendKindCount] = {"reference", "cpu",
                                                     "opencl"};
  return kNames[static_cast<size_t>(kind)];
}

// What a driver says of its device. 0 or empty where it says nothing.
struct DeviceCapabilities {
  // Such as "OpenCL 3.0".
  std::string version;
  int clock_mhz = 0;
  int64_t max_allocation_bytes = 0;
  int64_t local_memory_bytes = 0;
  int64_t max_group_size = 0;
  // Sorted, and each once.
  std::vector<std::string> extensions;
};

// Hardware that a backend runs on. The reference shares the CPU's.
struct DeviceInfo {
  // "cpu", or "opencl:0" and so on.
  std::string id;
  BackendKind backend = BackendKind::kCpu;
  // Among the backend's devices.
  int index = 0;
  std::string name;
  // "cpu", "gpu" or "accelerator": what the hardware really is.
  std::string kind;
  int compute_units = 0;
  int64_t memory_bytes = 0;
  // The SIMD target, or the OpenCL platform and driver.
  std::string details;
  DeviceCapabilities capabilities;
  // Why the device is not used. Empty if it is.
  std::string problem;
};

}  // namespace assay

#endif  // ASSAY_BACKENDS_BACKEND_KIND_H_
