#include "validator/formats/onnx/operators/families.h"

namespace assay::onnx {

std::span<const OperatorRow> ResampleRows() { return {}; }

}  // namespace assay::onnx
