#include "validator/ops/families.h"

namespace assay {

std::span<const OpDefinition> ControlFlowOps() { return {}; }

}  // namespace assay
