#include "validator/ops/families.h"

namespace assay {

std::span<const OpDefinition> GatedRecurrentOps() { return {}; }

}  // namespace assay
