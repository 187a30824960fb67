#include "backends/pool/caller.h"

#include <algorithm>

namespace assay {

absl::Status Caller::Check() const {
  if (Clock::now() >= deadline) {
    return absl::DeadlineExceededError("the request's deadline passed");
  }
  if (has_left && has_left()) {
    return absl::CancelledError("the request was cancelled");
  }
  return absl::OkStatus();
}

Clock::time_point Caller::NextCheck() const {
  using std::chrono::milliseconds;
  return std::min(deadline,
                  Clock::now() + milliseconds(has_left ? 20 : 3'600'000));
}

Caller Caller::Until(Clock::time_point limit) const {
  return {.deadline = std::min(deadline, limit), .has_left = has_left};
}

Clock::time_point SecondsFromNow(int64_t seconds) {
  constexpr int64_t kThirtyYears = 1'000'000'000;
  return Clock::now() +
         std::chrono::seconds(std::clamp<int64_t>(seconds, 0, kThirtyYears));
}

}  // namespace assay
