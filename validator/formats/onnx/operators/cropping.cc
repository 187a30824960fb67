#include "validator/formats/onnx/operators/families.h"

namespace assay::onnx {

std::span<const OperatorRow> CroppingRows() { return {}; }

}  // namespace assay::onnx
