#ifndef ASSAY_SERVER_GRPC_WIRE_STATUS_H_
#define ASSAY_SERVER_GRPC_WIRE_STATUS_H_

#include <cstddef>
#include <string>

#include "absl/status/status.h"

namespace assay {

// What every gRPC client accepts as a call's trailing metadata.
inline constexpr size_t kDefaultMetadataBytes = 8192;

struct WireStatus {
  std::string message;
  // A google.rpc.Status whose one detail is the report of an invalid model.
  // Empty for any other failure.
  std::string details;
};

// A client drops a status that is larger than it accepts, and with it the
// cause. So this cuts the message and the report to fit in `metadata_bytes`.
WireStatus ToWireStatus(const absl::Status& status, size_t metadata_bytes);

}  // namespace assay

#endif  // ASSAY_SERVER_GRPC_WIRE_STATUS_H_
