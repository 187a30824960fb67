#ifndef ASSAY_CLIENT_CLI_GATE_ARTIFACTS_H_
#define ASSAY_CLIENT_CLI_GATE_ARTIFACTS_H_

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "base/files.h"
#include "client/cli/gate/mlflow.h"
#include "validator/ir/limits.h"
#include "validator/validated_model.h"

namespace assay::cli {

// Downloads each ONNX and TFLite model among a version's artifacts, with the
// weight files that it names, and visits it. A model's name is its path there.
// UNAVAILABLE may pass; any other failure lies with the version.
absl::Status ForEachModel(
    const Mlflow& mlflow, const ModelVersion& version, const Limits& limits,
    absl::FunctionRef<absl::Status(const ModelFiles&)> visit);

}  // namespace assay::cli

#endif  // ASSAY_CLIENT_CLI_GATE_ARTIFACTS_H_
