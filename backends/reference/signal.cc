#include "backends/reference/families.h"

namespace assay::reference {

std::span<const KernelEntry> SignalKernels() { return {}; }

}  // namespace assay::reference
