#include "validator/ops/families.h"

namespace assay {

std::span<const OpDefinition> IndexingOps() { return {}; }

}  // namespace assay
