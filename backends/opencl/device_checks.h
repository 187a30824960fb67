#ifndef ASSAY_BACKENDS_OPENCL_DEVICE_CHECKS_H_
#define ASSAY_BACKENDS_OPENCL_DEVICE_CHECKS_H_

#include "absl/status/status.h"
#include "backends/backend_kind.h"

namespace assay::opencl {

// Holds a driver's answers to the rules device/performance and
// device/extension.
absl::Status CheckAnswers(const DeviceInfo& device);

}  // namespace assay::opencl

#endif  // ASSAY_BACKENDS_OPENCL_DEVICE_CHECKS_H_
