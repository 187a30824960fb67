#include "validator/ops/families.h"

namespace assay {

std::span<const OpDefinition> UnfoldingOps() { return {}; }

}  // namespace assay
