#include "validator/formats/onnx/operators/families.h"

namespace assay::onnx {

std::span<const OperatorRow> RecurrentRows() { return {}; }

}  // namespace assay::onnx
