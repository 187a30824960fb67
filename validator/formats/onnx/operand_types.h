#ifndef ASSAY_VALIDATOR_FORMATS_ONNX_OPERAND_TYPES_H_
#define ASSAY_VALIDATOR_FORMATS_ONNX_OPERAND_TYPES_H_

#include "absl/status/status.h"
#include "validator/formats/onnx/messages.h"
#include "validator/formats/onnx/scope.h"
#include "validator/formats/onnx/signature.h"
#include "validator/ir/graph.h"

namespace assay::onnx {

// The node has as many operands as the signature takes, and omits none that it
// requires.
absl::Status CheckArity(const NodeMessage& message, const Node& node,
                        const Signature& signature);

// Checks the inputs' types, and gives each output the type that follows from
// them. An input whose type was unknown gets the one that the signature leaves
// it.
absl::Status BindTypes(const Node& node, const Signature& signature,
                       Scope& scope);

// Once attributes have decided the rest.
absl::Status CheckOutputTypes(const Node& node, const Signature& signature,
                              const Scope& scope);

}  // namespace assay::onnx

#endif  // ASSAY_VALIDATOR_FORMATS_ONNX_OPERAND_TYPES_H_
