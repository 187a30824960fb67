#include "validator/formats/tflite/operators/families.h"

namespace assay::tflite {

std::span<const OperatorRow> DetectionRows() { return {}; }

}  // namespace assay::tflite
