#include "validator/ops/families.h"

namespace assay {

std::span<const OpDefinition> CroppingOps() { return {}; }

}  // namespace assay
