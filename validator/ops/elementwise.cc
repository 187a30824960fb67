#include "validator/ops/families.h"

namespace assay {

std::span<const OpDefinition> ElementwiseOps() { return {}; }

}  // namespace assay
