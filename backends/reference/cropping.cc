#include "backends/reference/families.h"

namespace assay::reference {

std::span<const KernelEntry> CroppingKernels() { return {}; }

}  // namespace assay::reference
