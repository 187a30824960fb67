#include "validator/formats/onnx/operators/families.h"

namespace assay::onnx {

std::span<const OperatorRow> PoolingRows() { return {}; }

}  // namespace assay::onnx
