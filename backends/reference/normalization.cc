#include "backends/reference/families.h"

namespace assay::reference {

std::span<const KernelEntry> NormalizationKernels() { return {}; }

}  // namespace assay::reference
