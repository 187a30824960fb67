#ifndef ASSAY_BACKENDS_REFERENCE_ELEMENTWISE_H_
#define ASSAY_BACKENDS_REFERENCE_ELEMENTWISE_H_

#include "absl/status/status.h"
#include "backends/kernel.h"

namespace assay::reference {

absl::Status RunBinary(KernelContext& context);
absl::Status RunSum(KernelContext& context);

}  // namespace assay::reference

#endif  // ASSAY_BACKENDS_REFERENCE_ELEMENTWISE_H_
