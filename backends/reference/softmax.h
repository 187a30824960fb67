#ifndef ASSAY_BACKENDS_REFERENCE_SOFTMAX_H_
#define ASSAY_BACKENDS_REFERENCE_SOFTMAX_H_

#include "absl/status/status.h"
#include "backends/kernel.h"

namespace assay::reference {

absl::Status RunSoftmax(KernelContext& context);
absl::Status RunLogSoftmax(KernelContext& context);

}  // namespace assay::reference

#endif  // ASSAY_BACKENDS_REFERENCE_SOFTMAX_H_
