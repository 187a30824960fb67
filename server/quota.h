#ifndef ASSAY_SERVER_QUOTA_H_
#define ASSAY_SERVER_QUOTA_H_

#include <atomic>
#include <cstdint>
#include <utility>

#include "absl/status/statusor.h"
#include "validator/ir/limits.h"

namespace assay {

// Keeps what all callers hold at one time within a limit. Thread-safe.
class Quota {
 public:
  // A part of the quota, which must not outlive it. For one thread at a time.
  class Lease {
   public:
    explicit Lease(Quota& quota) : quota_(&quota) {}
    Lease(Lease&& other) noexcept
        : quota_(other.quota_), amount_(std::exchange(other.amount_, 0)) {}
    ~Lease() { quota_->used_ -= amount_; }

    // RESOURCE_EXHAUSTED, naming the limit, if that much is not left.
    absl::Status Grow(int64_t amount);

   private:
    Quota* quota_;
    int64_t amount_ = 0;
  };

  // `things` are what is counted, such as "uploads".
  Quota(const char* things, const Limits& limits, int64_t Limits::* limit)
      : things_(things), limits_(limits), limit_(limit) {}

  // Fails as Lease::Grow() does.
  absl::StatusOr<Lease> Take(int64_t amount);

  int64_t used() const { return used_; }

 private:
  const char* const things_;
  const Limits limits_;
  int64_t Limits::* const limit_;
  std::atomic<int64_t> used_ = 0;
};

}  // namespace assay

#endif  // ASSAY_SERVER_QUOTA_H_
