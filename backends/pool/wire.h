#ifndef ASSAY_BACKENDS_POOL_WIRE_H_
#define ASSAY_BACKENDS_POOL_WIRE_H_

#include <vector>

#include "absl/status/statusor.h"
#include "assay/v1/service.pb.h"
#include "backends/backend_kind.h"
#include "backends/runtime/session.h"
#include "validator/request.h"
#include "validator/validate.h"

// Between the runtime's types and the assay.v1 messages. Messages are not
// trusted: a fault in one is INVALID_ARGUMENT.

namespace assay {

using TensorHeaders = google::protobuf::RepeatedPtrField<v1::TensorHeader>;

v1::TensorHeader ToHeader(const TensorData& tensor);

// The sum of the sizes that `headers` state. Saturates.
absl::StatusOr<int64_t> TotalBytes(const TensorHeaders& headers);

// Views of `data`, which holds the tensors' bytes one after another.
absl::StatusOr<std::vector<TensorData>> ToTensors(const TensorHeaders& headers,
                                                  ByteSpan data);

// `input_data` is as for ToTensors(). Ignores the model and the backend.
absl::StatusOr<Request> ToRequest(const v1::RunOptions& options,
                                  ByteSpan input_data);
absl::StatusOr<Request> ToRequest(const v1::TrialOptions& options,
                                  ByteSpan input_data);

// Placement lists the backends that did work, the most preferred first.
v1::RunSummary Summarize(const RunResult& result);

v1::Device ToMessage(const DeviceInfo& device);
absl::StatusOr<DeviceInfo> ToDeviceInfo(const v1::Device& device);

absl::StatusOr<ValidateOptions> ToValidateOptions(
    const v1::ValidateOptions& options, const Limits& limits);

}  // namespace assay

#endif  // ASSAY_BACKENDS_POOL_WIRE_H_
