#include "backends/reference/families.h"

namespace assay::reference {

std::span<const KernelEntry> LookupKernels() { return {}; }

}  // namespace assay::reference
