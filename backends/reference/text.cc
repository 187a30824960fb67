#include "backends/reference/families.h"

namespace assay::reference {

std::span<const KernelEntry> TextKernels() { return {}; }

}  // namespace assay::reference
