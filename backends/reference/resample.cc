#include "backends/reference/families.h"

namespace assay::reference {

std::span<const KernelEntry> ResampleKernels() { return {}; }

}  // namespace assay::reference
