#include "backends/reference/families.h"

namespace assay::reference {

std::span<const KernelEntry> SpectrumKernels() { return {}; }

}  // namespace assay::reference
