#include "validator/ops/families.h"

namespace assay {

std::span<const OpDefinition> LinearAlgebraOps() { return {}; }

}  // namespace assay
