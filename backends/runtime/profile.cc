#include "backends/runtime/profile.h"

#include <ctime>

#include "backends/runtime/partition.h"
#include "base/saturating.h"

namespace assay {

std::chrono::nanoseconds ElapsedTime() {
  return std::chrono::steady_clock::now().time_since_epoch();
}

std::chrono::nanoseconds ThreadCpuTime() {
  timespec time = {};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) +
         std::chrono::nanoseconds(time.tv_nsec);
}

absl::Status Profile::Time(Position position, const Entry& entry,
                           absl::FunctionRef<absl::Status()> run) {
  const std::chrono::nanoseconds total_before = total_;
  const std::chrono::nanoseconds start = stopwatch_();
  absl::Status status = run();
  const std::chrono::nanoseconds own =
      stopwatch_() - start - (total_ - total_before);
  total_ += own;
  const auto [found, is_new] = entries_.try_emplace(position, entry);
  Entry& sum = found->second;
  sum.origin.type = ShownType(sum.origin);
  if (!is_new) sum.macs = SaturatingAdd(sum.macs, entry.macs);
  sum.time += own;
  return status;
}

}  // namespace assay
