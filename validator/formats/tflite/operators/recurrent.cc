#include "validator/formats/tflite/operators/families.h"

namespace assay::tflite {

std::span<const OperatorRow> RecurrentRows() { return {}; }

}  // namespace assay::tflite
