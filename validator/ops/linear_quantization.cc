#include "validator/ops/families.h"

namespace assay {

std::span<const OpDefinition> LinearQuantizationOps() { return {}; }

}  // namespace assay
