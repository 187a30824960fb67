#include "validator/formats/onnx/operators/families.h"

namespace assay::onnx {

std::span<const OperatorRow> ShapeRows() { return {}; }

}  // namespace assay::onnx
