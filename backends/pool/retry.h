#ifndef ASSAY_BACKENDS_POOL_RETRY_H_
#define ASSAY_BACKENDS_POOL_RETRY_H_

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"

namespace assay {

inline absl::Status BlameSecondDeath(const absl::Status& status) {
  if (!absl::IsUnavailable(status)) return status;
  return absl::InternalError(
      absl::StrCat("two workers in a row failed: ", status.message()));
}

// The first death may have had nothing to do with this request.
template <typename Attempt>
auto RetryOnceIfWorkerDies(const Attempt& attempt) -> decltype(attempt()) {
  if (auto first = attempt(); !absl::IsUnavailable(first.status())) {
    return first;
  }
  auto second = attempt();
  if (second.ok()) return second;
  return BlameSecondDeath(second.status());
}

}  // namespace assay

#endif  // ASSAY_BACKENDS_POOL_RETRY_H_
