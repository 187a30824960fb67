#ifndef ASSAY_BACKENDS_REFERENCE_INTEGER_LAYERS_H_
#define ASSAY_BACKENDS_REFERENCE_INTEGER_LAYERS_H_

#include "absl/status/status.h"
#include "backends/kernel.h"

namespace assay::reference {

absl::Status RunIntegerConv(KernelContext& context);
absl::Status RunIntegerMatMul(KernelContext& context);

}  // namespace assay::reference

#endif  // ASSAY_BACKENDS_REFERENCE_INTEGER_LAYERS_H_
