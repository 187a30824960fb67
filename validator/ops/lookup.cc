#include "validator/ops/families.h"

namespace assay {

std::span<const OpDefinition> LookupOps() { return {}; }

}  // namespace assay
