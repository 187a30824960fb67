#include "backends/runtime/request_state.h"

#include <algorithm>
#include <ctime>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "validator/report/rule.h"

namespace assay {
namespace {

// steady_clock as of the kernel's last tick, which is several times cheaper.
std::chrono::steady_clock::time_point CoarseNow() {
  timespec now;
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  return std::chrono::steady_clock::time_point(
      std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec));
}

}  // namespace

void RequestState::Begin(const Cancellation& cancellation) {
  cancellation_ = cancellation;
  start_ = std::chrono::steady_clock::now();
}

void RequestState::Forget() {
  strings_.clear();
  slots_.clear();
  budget_.GiveBack(std::exchange(charged_, 0));
}

absl::Status RequestState::CheckRunning() const {
  if (cancellation_.cancelled != nullptr &&
      cancellation_.cancelled->load(std::memory_order_relaxed)) {
    return absl::CancelledError("the request was cancelled");
  }
  const auto now = std::max(start_, CoarseNow());
  if (now >= cancellation_.deadline) {
    return absl::DeadlineExceededError(absl::StrCat(
        RuleId(Rule::kRequestTiming), ": the request's deadline passed"));
  }
  if (std::chrono::duration_cast<std::chrono::seconds>(now - start_).count() >=
      limits_.max_run_seconds) {
    return absl::DeadlineExceededError(absl::StrCat(
        RuleId(Rule::kRequestTiming), ": the run took more seconds than ",
        DescribeLimit(limits_, &Limits::max_run_seconds)));
  }
  return absl::OkStatus();
}

absl::Status RequestState::Charge(int64_t bytes) {
  RETURN_IF_ERROR(budget_.Take(bytes));
  charged_ += bytes;
  return absl::OkStatus();
}

absl::StatusOr<std::string_view> RequestState::KeepString(std::string text) {
  RETURN_IF_ERROR(Charge(static_cast<int64_t>(sizeof(text) + text.size())));
  return strings_.emplace_back(std::move(text));
}

}  // namespace assay
