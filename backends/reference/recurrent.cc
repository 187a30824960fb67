#include "backends/reference/families.h"

namespace assay::reference {

std::span<const KernelEntry> RecurrentKernels() { return {}; }

}  // namespace assay::reference
