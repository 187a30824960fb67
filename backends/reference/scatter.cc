#include "backends/reference/families.h"

namespace assay::reference {

std::span<const KernelEntry> ScatterKernels() { return {}; }

}  // namespace assay::reference
