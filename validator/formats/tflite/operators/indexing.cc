#include "validator/formats/tflite/operators/families.h"

namespace assay::tflite {

std::span<const OperatorRow> IndexingRows() { return {}; }

}  // namespace assay::tflite
