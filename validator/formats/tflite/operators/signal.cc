#include "validator/formats/tflite/operators/families.h"

namespace assay::tflite {

std::span<const OperatorRow> SignalRows() { return {}; }

}  // namespace assay::tflite
