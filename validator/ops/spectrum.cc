#include "validator/ops/families.h"

namespace assay {

std::span<const OpDefinition> SpectrumOps() { return {}; }

}  // namespace assay
