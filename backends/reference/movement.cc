#include "backends/reference/families.h"

namespace assay::reference {

std::span<const KernelEntry> MovementKernels() { return {}; }

}  // namespace assay::reference
