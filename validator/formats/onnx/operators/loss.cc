#include "validator/formats/onnx/operators/families.h"

namespace assay::onnx {

std::span<const OperatorRow> LossRows() { return {}; }

}  // namespace assay::onnx
