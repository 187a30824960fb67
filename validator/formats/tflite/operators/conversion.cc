#include "validator/formats/tflite/operators/families.h"

namespace assay::tflite {

std::span<const OperatorRow> ConversionRows() { return {}; }

}  // namespace assay::tflite
