#include "backends/reference/families.h"

namespace assay::reference {

std::span<const KernelEntry> LinearAlgebraKernels() { return {}; }

}  // namespace assay::reference
