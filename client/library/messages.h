#ifndef ASSAY_CLIENT_LIBRARY_MESSAGES_H_
#define ASSAY_CLIENT_LIBRARY_MESSAGES_H_

#include <span>
#include <string>

#include "absl/status/status.h"
#include "assay/client.h"

namespace assay::client {

// Copies the details of a serialized google.rpc.Status into payloads.
absl::Status WithDetails(absl::Status status, const std::string& rpc_status);

v1::TensorHeader HeaderOf(const Tensor& tensor);
v1::RunOptions OptionsOf(const RunRequest& request);
void SetInputs(std::span<const Tensor> inputs, v1::TrialOptions& options);

// Splits `data` among the outputs that `summary` describes.
absl::StatusOr<RunResult> ResultOf(const v1::RunSummary& summary,
                                   std::string_view data);

}  // namespace assay::client

#endif  // ASSAY_CLIENT_LIBRARY_MESSAGES_H_
