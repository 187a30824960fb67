#include "validator/formats/tflite/operators/families.h"

namespace assay::tflite {

std::span<const OperatorRow> MovementRows() { return {}; }

}  // namespace assay::tflite
