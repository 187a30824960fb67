#ifndef ASSAY_SERVER_OIP_TENSORS_H_
#define ASSAY_SERVER_OIP_TENSORS_H_

#include <string>

#include "absl/status/statusor.h"
#include "inference/inference.pb.h"
#include "validator/ir/data_type.h"

namespace assay::oip {

// The protocol's name for a type as TensorInfo spells it: "FP32" for "float32".
// A type that the protocol lacks keeps its own name, in capitals.
std::string DatatypeOf(const std::string& dtype);
absl::StatusOr<DataType> ParseDatatype(const std::string& datatype);

// Typed contents as raw ones. Refuses elements that are in the wrong field for
// `type`, or out of its range.
absl::StatusOr<std::string> ToRaw(
    DataType type, const inference::InferTensorContents& contents);

}  // namespace assay::oip

#endif  // ASSAY_SERVER_OIP_TENSORS_H_
