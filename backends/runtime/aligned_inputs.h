#ifndef ASSAY_BACKENDS_RUNTIME_ALIGNED_INPUTS_H_
#define ASSAY_BACKENDS_RUNTIME_ALIGNED_INPUTS_H_

#include <cstdint>
#include <span>

#include "absl/status/status.h"
#include "backends/runtime/memory.h"
#include "base/bytes.h"

namespace assay {

// Copies those inputs of a request that kernels cannot read where they lie.
// Limits::max_request_bytes bounds the copies. They stay out of the run's
// budget, or a refusal would depend on the address of a caller's bytes.
class AlignedInputs {
 public:
  // Points each of `inputs` at aligned bytes, which last until the next call.
  absl::Status Align(std::span<ByteSpan> inputs);

  void ReleaseMemory() {
    copies_ = {};
    budget_.GiveBack(budget_.used());
  }

 private:
  static constexpr Limits kNoLimit = {.max_memory_bytes = INT64_MAX};

  MemoryBudget budget_{kNoLimit};
  HostBuffer copies_;
};

}  // namespace assay

#endif  // ASSAY_BACKENDS_RUNTIME_ALIGNED_INPUTS_H_
