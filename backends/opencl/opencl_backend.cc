#include "backends/opencl/opencl_backend.h"

namespace assay {

std::vector<DeviceInfo> ListOpenClDevices() { return {}; }

absl::StatusOr<std::shared_ptr<const Backend>> MakeOpenClBackend(
    int /*device_index*/) {
  return absl::FailedPreconditionError("no OpenCL device was found");
}

}  // namespace assay
