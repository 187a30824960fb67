#include "validator/ops/families.h"

namespace assay {

std::span<const OpDefinition> StandardizationOps() { return {}; }

}  // namespace assay
