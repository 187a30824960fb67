#include "validator/formats/onnx/operators/families.h"

namespace assay::onnx {

std::span<const OperatorRow> RandomRows() { return {}; }

}  // namespace assay::onnx
