#ifndef ASSAY_BACKENDS_REFERENCE_TEMPORARY_MEMORY_H_
#define ASSAY_BACKENDS_REFERENCE_TEMPORARY_MEMORY_H_

#include <cstdint>

#include "absl/status/status.h"
#include "backends/kernel.h"

namespace assay::reference {

// Counts memory that is freed and taken again, so that a request pays only for
// the most that one `account` has held. Accounts whose memory lives side by
// side must differ.
inline absl::Status ChargePeak(KernelContext& context, const void* account,
                               int64_t bytes) {
  struct Peak {
    int64_t bytes = 0;
  };
  Peak& peak = context.State<Peak>(reinterpret_cast<intptr_t>(account));
  if (bytes <= peak.bytes) return absl::OkStatus();
  RETURN_IF_ERROR(context.Charge(bytes - peak.bytes));
  peak.bytes = bytes;
  return absl::OkStatus();
}

// Counts memory that a kernel frees before it returns. Kernels run one at a
// time, so all of them share an account.
inline absl::Status ChargeTemporary(KernelContext& context, int64_t bytes) {
  return ChargePeak(context, nullptr, bytes);
}

}  // namespace assay::reference

#endif  // ASSAY_BACKENDS_REFERENCE_TEMPORARY_MEMORY_H_
