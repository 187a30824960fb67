#include "validator/ops/families.h"

namespace assay {

std::span<const OpDefinition> ConversionOps() { return {}; }

}  // namespace assay
