#include "validator/formats/tflite/operators/families.h"

namespace assay::tflite {

std::span<const OperatorRow> SlicingRows() { return {}; }

}  // namespace assay::tflite
