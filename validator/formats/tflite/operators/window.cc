#include "validator/formats/tflite/operators/families.h"

namespace assay::tflite {

std::span<const OperatorRow> WindowRows() { return {}; }

}  // namespace assay::tflite
