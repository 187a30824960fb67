#include "validator/ops/families.h"

namespace assay {

std::span<const OpDefinition> LoopOps() { return {}; }

}  // namespace assay
