#include "validator/formats/onnx/operators/families.h"

namespace assay::onnx {

std::span<const OperatorRow> UnfoldingRows() { return {}; }

}  // namespace assay::onnx
