#include "validator/formats/tflite/operators/families.h"

namespace assay::tflite {

std::span<const OperatorRow> ResizeRows() { return {}; }

}  // namespace assay::tflite
