#include "validator/ops/families.h"

namespace assay {

std::span<const OpDefinition> ResizeOps() { return {}; }

}  // namespace assay
