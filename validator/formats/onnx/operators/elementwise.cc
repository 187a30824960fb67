#include "validator/formats/onnx/operators/families.h"

namespace assay::onnx {

std::span<const OperatorRow> ElementwiseRows() { return {}; }

}  // namespace assay::onnx
