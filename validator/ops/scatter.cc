#include "validator/ops/families.h"

namespace assay {

std::span<const OpDefinition> ScatterOps() { return {}; }

}  // namespace assay
