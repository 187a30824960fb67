#include "validator/ops/families.h"

namespace assay {

std::span<const OpDefinition> DetectionOps() { return {}; }

}  // namespace assay
