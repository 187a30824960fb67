#include "validator/formats/tflite/operators/families.h"

namespace assay::tflite {

std::span<const OperatorRow> MatrixRows() { return {}; }

}  // namespace assay::tflite
