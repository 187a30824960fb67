#ifndef ASSAY_BACKENDS_SANDBOX_SYSTEM_CALLS_H_
#define ASSAY_BACKENDS_SANDBOX_SYSTEM_CALLS_H_

#include "absl/status/status.h"

namespace assay {

enum class CallProfile {
  // Memory, threads, clocks and the descriptors that are open. No file can be
  // opened.
  kCompute,
  // For a device driver, which opens files and may start a linker. Denies the
  // network, other processes and the kernel's riskier interfaces.
  kDriver,
};

// For good, in all threads and in what they start. Other calls fail with EPERM.
absl::Status RestrictSystemCalls(CallProfile profile);

}  // namespace assay

#endif  // ASSAY_BACKENDS_SANDBOX_SYSTEM_CALLS_H_
