#include "backends/reference/families.h"

namespace assay::reference {

std::span<const KernelEntry> SlicingKernels() { return {}; }

}  // namespace assay::reference
