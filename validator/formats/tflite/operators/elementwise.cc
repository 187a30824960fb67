#include "validator/formats/tflite/operators/families.h"

namespace assay::tflite {

std::span<const OperatorRow> ElementwiseRows() { return {}; }

}  // namespace assay::tflite
