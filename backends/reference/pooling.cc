#include "backends/reference/families.h"

namespace assay::reference {

std::span<const KernelEntry> PoolingKernels() { return {}; }

}  // namespace assay::reference
