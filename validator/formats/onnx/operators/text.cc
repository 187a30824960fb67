#include "validator/formats/onnx/operators/families.h"

namespace assay::onnx {

std::span<const OperatorRow> TextRows() { return {}; }

}  // namespace assay::onnx
