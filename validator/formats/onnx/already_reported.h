#ifndef ASSAY_VALIDATOR_FORMATS_ONNX_ALREADY_REPORTED_H_
#define ASSAY_VALIDATOR_FORMATS_ONNX_ALREADY_REPORTED_H_

#include "absl/status/status.h"

namespace assay::onnx {

// Fails the import of a tensor or a node without a finding, where an earlier
// one has the cause.
inline absl::Status AlreadyReported() { return absl::AbortedError(""); }

inline bool IsAlreadyReported(const absl::Status& status) {
  return absl::IsAborted(status);
}

}  // namespace assay::onnx

#endif  // ASSAY_VALIDATOR_FORMATS_ONNX_ALREADY_REPORTED_H_
