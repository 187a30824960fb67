#include "validator/ops/families.h"

namespace assay {

std::span<const OpDefinition> LossOps() { return {}; }

}  // namespace assay
