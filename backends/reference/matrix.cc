#include "backends/reference/families.h"

namespace assay::reference {

std::span<const KernelEntry> MatrixKernels() { return {}; }

}  // namespace assay::reference
