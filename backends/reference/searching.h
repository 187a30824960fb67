#ifndef ASSAY_BACKENDS_REFERENCE_SEARCHING_H_
#define ASSAY_BACKENDS_REFERENCE_SEARCHING_H_

// The kernels that find elements by their values.

#include <cstdint>

#include "absl/status/status.h"
#include "backends/kernel.h"

namespace assay::reference {

// An integer that compares as the bool or real number at `index` does. All NaNs
// are equal, and larger than any number.
int64_t OrderKey(const TensorView& tensor, int64_t index);

absl::Status RunTopK(KernelContext& context);
absl::Status RunNonZero(KernelContext& context);
absl::Status RunUnique(KernelContext& context);
absl::Status SupportsUnique(const NodeView& node);

}  // namespace assay::reference

#endif  // ASSAY_BACKENDS_REFERENCE_SEARCHING_H_
