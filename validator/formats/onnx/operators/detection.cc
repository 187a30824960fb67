#include "validator/formats/onnx/operators/families.h"

namespace assay::onnx {

std::span<const OperatorRow> DetectionRows() { return {}; }

}  // namespace assay::onnx
