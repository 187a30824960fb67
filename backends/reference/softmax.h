#ifndef ASSAY_BACKENDS_REFERENCE_SOFTMAX_H_
#define ASSAY_BACKENDS_REFERENCE_SOFTMAX_H_

#include <span>

#include "absl/status/status.h"
#include "backends/kernel.h"

namespace assay::reference {

absl::Status RunSoftmax(KernelContext& context);
absl::Status RunLogSoftmax(KernelContext& context);
absl::Status RunHardmax(KernelContext& context);

// Each replaces `values` by that function of `beta` times them.
void ApplySoftmax(std::span<double> values, float beta = 1);
void ApplyLogSoftmax(std::span<double> values, float beta = 1);

}  // namespace assay::reference

#endif  // ASSAY_BACKENDS_REFERENCE_SOFTMAX_H_
