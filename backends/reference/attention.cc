#include "backends/reference/families.h"

namespace assay::reference {

std::span<const KernelEntry> AttentionKernels() { return {}; }

}  // namespace assay::reference
