#ifndef ASSAY_SERVER_OIP_HANDLERS_H_
#define ASSAY_SERVER_OIP_HANDLERS_H_

#include <string>

#include "absl/status/statusor.h"
#include "inference/inference.pb.h"
#include "server/engine.h"

// The Open Inference Protocol's calls, apart from any transport.

namespace assay::oip {

inference::ServerMetadataResponse ServerMetadata();

// NOT_FOUND for a model that is not stored.
absl::StatusOr<bool> IsModelReady(Engine& engine, const std::string& name,
                                  const std::string& version,
                                  const Caller& caller);

absl::StatusOr<inference::ModelMetadataResponse> ModelMetadata(
    Engine& engine, const inference::ModelMetadataRequest& request,
    const Caller& caller);

absl::StatusOr<inference::ModelInferResponse> ModelInfer(
    Engine& engine, const inference::ModelInferRequest& request,
    const Caller& caller);

}  // namespace assay::oip

#endif  // ASSAY_SERVER_OIP_HANDLERS_H_
