#ifndef ASSAY_BACKENDS_OPENCL_OPENCL_BACKEND_H_
#define ASSAY_BACKENDS_OPENCL_OPENCL_BACKEND_H_

#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "backends/backend.h"

namespace assay {

// If this environment variable is 1, float32 layers may trade precision for
// speed. Worker processes inherit it.
inline constexpr char kFloat16Variable[] = "ASSAY_OPENCL_FLOAT16";

// Empty when no platform is installed.
std::vector<DeviceInfo> ListOpenClDevices();

// Cheap: the context and the programs wait for the first Compile() or
// OpenQueue().
absl::StatusOr<std::shared_ptr<const Backend>> MakeOpenClBackend(
    int device_index);

// OK if the device works, as far as a small computation can show.
absl::Status ProbeOpenClDevice(int device_index);

}  // namespace assay

#endif  // ASSAY_BACKENDS_OPENCL_OPENCL_BACKEND_H_
