#include "backends/reference/families.h"

namespace assay::reference {

std::span<const KernelEntry> ConvolutionKernels() { return {}; }

}  // namespace assay::reference
