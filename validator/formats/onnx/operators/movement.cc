#include "validator/formats/onnx/operators/families.h"

namespace assay::onnx {

std::span<const OperatorRow> MovementRows() { return {}; }

}  // namespace assay::onnx
