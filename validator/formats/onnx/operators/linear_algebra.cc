#include "validator/formats/onnx/operators/families.h"

namespace assay::onnx {

std::span<const OperatorRow> LinearAlgebraRows() { return {}; }

}  // namespace assay::onnx
