#include "validator/formats/onnx/operators/families.h"

namespace assay::onnx {

std::span<const OperatorRow> NormalizationRows() { return {}; }

}  // namespace assay::onnx
