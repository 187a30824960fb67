#include "validator/formats/onnx/operators/families.h"

namespace assay::onnx {

std::span<const OperatorRow> ConversionRows() { return {}; }

}  // namespace assay::onnx
