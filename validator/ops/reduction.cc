#include "validator/ops/families.h"

namespace assay {

std::span<const OpDefinition> ReductionOps() { return {}; }

}  // namespace assay
