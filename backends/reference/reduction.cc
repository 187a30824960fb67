#include "backends/reference/families.h"

namespace assay::reference {

std::span<const KernelEntry> ReductionKernels() { return {}; }

}  // namespace assay::reference
