#include "validator/formats/onnx/operators/families.h"

namespace assay::onnx {

std::span<const OperatorRow> ReductionRows() { return {}; }

}  // namespace assay::onnx
