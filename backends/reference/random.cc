#include "backends/reference/families.h"

namespace assay::reference {

std::span<const KernelEntry> RandomKernels() { return {}; }

}  // namespace assay::reference
