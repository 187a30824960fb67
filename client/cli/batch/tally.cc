#include "client/cli/batch/tally.h"

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "absl/strings/str_format.h"
#include "base/text.h"

namespace assay::cli {

Tally::Tally(int64_t samples) { counts_.set_samples(samples); }

void Tally::CountWritten() {
  const std::scoped_lock lock(mutex_);
  counts_.set_written(counts_.written() + 1);
  Show();
}

void Tally::CountSkipped() {
  const std::scoped_lock lock(mutex_);
  counts_.set_skipped(counts_.skipped() + 1);
  Show();
}

void Tally::CountFailed(const std::string& name, const absl::Status& cause) {
  constexpr int64_t kMostShown = 10;
  const std::scoped_lock lock(mutex_);
  counts_.set_failed(counts_.failed() + 1);
  if (counts_.failed() <= kMostShown)
    absl::FPrintF(stderr, "%ssample %s failed: %s\n", ClearLine(), Quote(name),
                  cause.message());
  Show();
}

v1::BatchSummary Tally::Finish() {
  const std::scoped_lock lock(mutex_);
  std::fputs(ClearLine(), stderr);
  counts_.set_seconds(
      std::chrono::duration<double>(Clock::now() - start_).count());
  return counts_;
}

void Tally::Show() {
  const Clock::time_point now = Clock::now();
  if (now < next_showing_) return;
  next_showing_ = now + interval_;
  const int64_t run = counts_.written() + counts_.failed();
  const int64_t done = run + counts_.skipped();
  const double rate = static_cast<double>(run) /
                      std::chrono::duration<double>(now - start_).count();
  const int64_t left = run == 0
                           ? 0
                           : std::llround(static_cast<double>(std::max<int64_t>(
                                              counts_.samples() - done, 0)) /
                                          rate);
  absl::FPrintF(stderr, "%s%d of %d samples, %d failed, %.1f a second%s%s",
                ClearLine(), done, counts_.samples(), counts_.failed(), rate,
                run == 0 ? ""
                         : absl::StrFormat(", %d:%02d:%02d left", left / 3600,
                                           left / 60 % 60, left % 60),
                is_terminal_ ? "" : "\n");
}

}  // namespace assay::cli
