#include "validator/formats/onnx/operators/families.h"

namespace assay::onnx {

std::span<const OperatorRow> ConvolutionRows() { return {}; }

}  // namespace assay::onnx
