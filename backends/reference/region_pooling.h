#ifndef ASSAY_BACKENDS_REFERENCE_REGION_POOLING_H_
#define ASSAY_BACKENDS_REFERENCE_REGION_POOLING_H_

#include "absl/status/status.h"
#include "backends/kernel.h"

namespace assay::reference {

// Both take float32 and float64.
absl::Status RunRoiAlign(KernelContext& context);
absl::Status RunRoiPool(KernelContext& context);

}  // namespace assay::reference

#endif  // ASSAY_BACKENDS_REFERENCE_REGION_POOLING_H_
