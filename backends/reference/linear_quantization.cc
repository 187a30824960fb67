#include "backends/reference/families.h"

namespace assay::reference {

std::span<const KernelEntry> LinearQuantizationKernels() { return {}; }

}  // namespace assay::reference
