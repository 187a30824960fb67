#include "backends/reference/families.h"

namespace assay::reference {

std::span<const KernelEntry> WindowKernels() { return {}; }

}  // namespace assay::reference
