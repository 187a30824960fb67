#include "backends/reference/families.h"

namespace assay::reference {

std::span<const KernelEntry> DetectionKernels() { return {}; }

}  // namespace assay::reference
