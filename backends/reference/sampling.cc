#include "backends/reference/families.h"

namespace assay::reference {

std::span<const KernelEntry> SamplingKernels() { return {}; }

}  // namespace assay::reference
