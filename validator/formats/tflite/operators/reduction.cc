#include "validator/formats/tflite/operators/families.h"

namespace assay::tflite {

std::span<const OperatorRow> ReductionRows() { return {}; }

}  // namespace assay::tflite
