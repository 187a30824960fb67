#include "backends/reference/families.h"

namespace assay::reference {

std::span<const KernelEntry> ConversionKernels() { return {}; }

}  // namespace assay::reference
