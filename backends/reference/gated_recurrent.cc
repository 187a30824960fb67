#include "backends/reference/families.h"

namespace assay::reference {

std::span<const KernelEntry> GatedRecurrentKernels() { return {}; }

}  // namespace assay::reference
