#include "backends/reference/families.h"

namespace assay::reference {

std::span<const KernelEntry> LossKernels() { return {}; }

}  // namespace assay::reference
