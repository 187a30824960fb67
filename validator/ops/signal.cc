#include "validator/ops/families.h"

namespace assay {

std::span<const OpDefinition> SignalOps() { return {}; }

}  // namespace assay
