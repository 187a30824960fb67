#include "backends/reference/families.h"

namespace assay::reference {

std::span<const KernelEntry> ShapeKernels() { return {}; }

}  // namespace assay::reference
