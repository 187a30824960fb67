#include "validator/formats/onnx/operators/families.h"

namespace assay::onnx {

std::span<const OperatorRow> IndexingRows() { return {}; }

}  // namespace assay::onnx
