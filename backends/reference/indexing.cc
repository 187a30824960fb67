#include "backends/reference/families.h"

namespace assay::reference {

std::span<const KernelEntry> IndexingKernels() { return {}; }

}  // namespace assay::reference
