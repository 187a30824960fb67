#ifndef ASSAY_BACKENDS_DEVICE_STATUS_H_
#define ASSAY_BACKENDS_DEVICE_STATUS_H_

#include "absl/status/status.h"
#include "absl/strings/cord.h"

namespace assay {

inline constexpr char kDeviceFullPayload[] = "assay/device-full";

// RESOURCE_EXHAUSTED that is no fault of the request: the same work may succeed
// once other models have left the device, or on another.
inline absl::Status DeviceFullError(absl::string_view message) {
  absl::Status status = absl::ResourceExhaustedError(message);
  status.SetPayload(kDeviceFullPayload, absl::Cord());
  return status;
}

inline bool IsDeviceFull(const absl::Status& status) {
  return status.GetPayload(kDeviceFullPayload).has_value();
}

}  // namespace assay

#endif  // ASSAY_BACKENDS_DEVICE_STATUS_H_
