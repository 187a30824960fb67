#include "validator/ops/families.h"

namespace assay {

std::span<const OpDefinition> MatrixOps() { return {}; }

}  // namespace assay
