#ifndef ASSAY_SERVER_OIP_INFER_H_
#define ASSAY_SERVER_OIP_INFER_H_

#include "absl/status/statusor.h"
#include "inference/inference.pb.h"
#include "server/engine.h"
#include "server/oip/shared_regions.h"

namespace assay::oip {

// ModelInfer, once the model is found.
absl::StatusOr<inference::ModelInferResponse> Infer(
    Engine& engine, const SharedRegions& regions, const v1::ModelInfo& model,
    const inference::ModelInferRequest& message, const Caller& caller);

}  // namespace assay::oip

#endif  // ASSAY_SERVER_OIP_INFER_H_
