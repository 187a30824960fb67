#include "backends/reference/families.h"

namespace assay::reference {

std::span<const KernelEntry> UnfoldingKernels() { return {}; }

}  // namespace assay::reference
