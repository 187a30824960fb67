#ifndef ASSAY_CLIENT_CLI_BATCH_TALLY_H_
#define ASSAY_CLIENT_CLI_BATCH_TALLY_H_

#include <unistd.h>

#include <chrono>
#include <cstdint>
#include <mutex>
#include <string>

#include "absl/status/status.h"
#include "assay/v1/cli.pb.h"

namespace assay::cli {

// Counts a batch's samples, and shows on standard error how far it is: on a
// terminal in one line, and otherwise every few seconds. Thread-safe.
class Tally {
 public:
  explicit Tally(int64_t samples);

  void CountWritten();
  void CountSkipped();
  void CountFailed(const std::string& name, const absl::Status& cause);

  // Clears the line.
  v1::BatchSummary Finish();

 private:
  using Clock = std::chrono::steady_clock;

  // These need `mutex_`.
  void Show();
  const char* ClearLine() const { return is_terminal_ ? "\r\033[K" : ""; }

  const bool is_terminal_ = isatty(STDERR_FILENO) == 1;
  const Clock::duration interval_ =
      std::chrono::milliseconds(is_terminal_ ? 200 : 10'000);
  const Clock::time_point start_ = Clock::now();

  std::mutex mutex_;
  v1::BatchSummary counts_;
  Clock::time_point next_showing_ = start_ + interval_;
};

}  // namespace assay::cli

#endif  // ASSAY_CLIENT_CLI_BATCH_TALLY_H_
