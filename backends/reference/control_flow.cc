#include "backends/reference/families.h"

namespace assay::reference {

std::span<const KernelEntry> ControlFlowKernels() { return {}; }

}  // namespace assay::reference
