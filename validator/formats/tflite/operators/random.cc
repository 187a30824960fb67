#include "validator/formats/tflite/operators/families.h"

namespace assay::tflite {

std::span<const OperatorRow> RandomRows() { return {}; }

}  // namespace assay::tflite
