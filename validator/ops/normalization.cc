#include "validator/ops/families.h"

namespace assay {

std::span<const OpDefinition> NormalizationOps() { return {}; }

}  // namespace assay
