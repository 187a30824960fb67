#include "validator/formats/onnx/operators/families.h"

namespace assay::onnx {

std::span<const OperatorRow> AttentionRows() { return {}; }

}  // namespace assay::onnx
