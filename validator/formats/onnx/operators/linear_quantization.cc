#include "validator/formats/onnx/operators/families.h"

namespace assay::onnx {

std::span<const OperatorRow> LinearQuantizationRows() { return {}; }

}  // namespace assay::onnx
