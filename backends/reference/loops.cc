#include "backends/reference/families.h"

namespace assay::reference {

std::span<const KernelEntry> LoopKernels() { return {}; }

}  // namespace assay::reference
