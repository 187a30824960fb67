#include "validator/ops/families.h"

namespace assay {

std::span<const OpDefinition> WindowOps() { return {}; }

}  // namespace assay
