#include "validator/ops/families.h"

namespace assay {

std::span<const OpDefinition> TextOps() { return {}; }

}  // namespace assay
