#include "validator/formats/tflite/operators/families.h"

namespace assay::tflite {

std::span<const OperatorRow> NormalizationRows() { return {}; }

}  // namespace assay::tflite
