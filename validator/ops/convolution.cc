#include "validator/ops/families.h"

namespace assay {

std::span<const OpDefinition> ConvolutionOps() { return {}; }

}  // namespace assay
