#include "backends/reference/families.h"

namespace assay::reference {

std::span<const KernelEntry> ResizeKernels() { return {}; }

}  // namespace assay::reference
