#include "validator/ops/families.h"

namespace assay {

std::span<const OpDefinition> RecurrentOps() { return {}; }

}  // namespace assay
