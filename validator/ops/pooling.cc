#include "validator/ops/families.h"

namespace assay {

std::span<const OpDefinition> PoolingOps() { return {}; }

}  // namespace assay
