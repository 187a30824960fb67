#include "validator/formats/onnx/operators/families.h"

namespace assay::onnx {

std::span<const OperatorRow> SpectrumRows() { return {}; }

}  // namespace assay::onnx
