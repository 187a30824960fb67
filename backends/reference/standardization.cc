#include "backends/reference/families.h"

namespace assay::reference {

std::span<const KernelEntry> StandardizationKernels() { return {}; }

}  // namespace assay::reference
