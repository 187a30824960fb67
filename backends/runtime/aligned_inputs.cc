#include "backends/runtime/aligned_inputs.h"

#include <algorithm>

#include "backends/runtime/arena_planner.h"
#include "base/status_macros.h"

namespace assay {

absl::Status AlignedInputs::Align(std::span<ByteSpan> inputs) {
  int64_t bytes = 0;
  for (const ByteSpan input : inputs) {
    if (!IsAligned(input.data())) bytes += AlignedSize(std::ssize(input));
  }
  if (bytes == 0) return absl::OkStatus();
  RETURN_IF_ERROR(copies_.Reserve(bytes, budget_));
  std::byte* copy = copies_.data();
  for (ByteSpan& input : inputs) {
    if (IsAligned(input.data())) continue;
    std::ranges::copy(input, copy);
    input = {copy, input.size()};
    copy += AlignedSize(std::ssize(input));
  }
  return absl::OkStatus();
}

}  // namespace assay
