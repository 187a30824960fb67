#include "validator/ops/families.h"

namespace assay {

std::span<const OpDefinition> SamplingOps() { return {}; }

}  // namespace assay
