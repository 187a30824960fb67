#include "validator/ops/families.h"

namespace assay {

std::span<const OpDefinition> ResampleOps() { return {}; }

}  // namespace assay
