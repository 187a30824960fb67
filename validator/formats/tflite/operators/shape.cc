#include "validator/formats/tflite/operators/families.h"

namespace assay::tflite {

std::span<const OperatorRow> ShapeRows() { return {}; }

}  // namespace assay::tflite
