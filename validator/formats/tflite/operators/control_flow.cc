#include "validator/formats/tflite/operators/families.h"

namespace assay::tflite {

std::span<const OperatorRow> ControlFlowRows() { return {}; }

}  // namespace assay::tflite
