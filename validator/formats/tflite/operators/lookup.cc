#include "validator/formats/tflite/operators/families.h"

namespace assay::tflite {

std::span<const OperatorRow> LookupRows() { return {}; }

}  // namespace assay::tflite
