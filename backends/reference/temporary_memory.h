#ifndef ASSAY_BACKENDS_REFERENCE_TEMPORARY_MEMORY_H_
#define ASSAY_BACKENDS_REFERENCE_TEMPORARY_MEMORY_H_

#include <cstdint>

#include "absl/status/status.h"
#include "backends/kernel.h"

namespace assay::reference {

// Counts memory that a kernel frees before it returns. Kernels run one at a
// time, so a request pays only for the most that any of them takes, however
// often they run.
inline absl::Status ChargeTemporary(KernelContext& context, int64_t bytes) {
  struct Peak {
    int64_t bytes = 0;
  };
  Peak& peak = context.State<Peak>(0);
  if (bytes <= peak.bytes) return absl::OkStatus();
  RETURN_IF_ERROR(context.Charge(bytes - peak.bytes));
  peak.bytes = bytes;
  return absl::OkStatus();
}

}  // namespace assay::reference

#endif  // ASSAY_BACKENDS_REFERENCE_TEMPORARY_MEMORY_H_
