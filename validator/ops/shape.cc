#include "validator/ops/families.h"

namespace assay {

std::span<const OpDefinition> ShapeOps() { return {}; }

}  // namespace assay
