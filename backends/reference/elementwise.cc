#include "backends/reference/families.h"

namespace assay::reference {

std::span<const KernelEntry> ElementwiseKernels() { return {}; }

}  // namespace assay::reference
