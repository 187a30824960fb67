#include "validator/formats/onnx/operators/families.h"

namespace assay::onnx {

std::span<const OperatorRow> ControlFlowRows() { return {}; }

}  // namespace assay::onnx
