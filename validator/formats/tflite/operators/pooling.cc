#include "validator/formats/tflite/operators/families.h"

namespace assay::tflite {

std::span<const OperatorRow> PoolingRows() { return {}; }

}  // namespace assay::tflite
