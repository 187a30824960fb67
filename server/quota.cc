#include "server/quota.h"

#include "absl/strings/str_format.h"
#include "base/status_macros.h"

namespace assay {

absl::Status Quota::Lease::Grow(int64_t amount) {
  int64_t used = quota_->used_;
  do {
    if (amount > quota_->limits_.*quota_->limit_ - used) {
      return absl::ResourceExhaustedError(
          absl::StrFormat("the server has %d %s, and %d more would pass %s",
                          used, quota_->things_, amount,
                          DescribeLimit(quota_->limits_, quota_->limit_)));
    }
  } while (!quota_->used_.compare_exchange_weak(used, used + amount));
  amount_ += amount;
  return absl::OkStatus();
}

absl::StatusOr<Quota::Lease> Quota::Take(int64_t amount) {
  Lease lease(*this);
  RETURN_IF_ERROR(lease.Grow(amount));
  return lease;
}

}  // namespace assay
