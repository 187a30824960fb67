#include "validator/ops/families.h"

namespace assay {

std::span<const OpDefinition> MovementOps() { return {}; }

}  // namespace assay
