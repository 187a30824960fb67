#include "validator/ops/families.h"

namespace assay {

std::span<const OpDefinition> AttentionOps() { return {}; }

}  // namespace assay
