#include "validator/ops/families.h"

namespace assay {

std::span<const OpDefinition> SlicingOps() { return {}; }

}  // namespace assay
