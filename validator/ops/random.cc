#include "validator/ops/families.h"

namespace assay {

std::span<const OpDefinition> RandomOps() { return {}; }

}  // namespace assay
