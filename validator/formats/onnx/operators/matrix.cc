#include "validator/formats/onnx/operators/families.h"

namespace assay::onnx {

std::span<const OperatorRow> MatrixRows() { return {}; }

}  // namespace assay::onnx
