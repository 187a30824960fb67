#include "validator/formats/tflite/operators/families.h"

namespace assay::tflite {

std::span<const OperatorRow> ConvolutionRows() { return {}; }

}  // namespace assay::tflite
