#ifndef ASSAY_CLIENT_CLI_IO_PROGRESS_BAR_H_
#define ASSAY_CLIENT_CLI_IO_PROGRESS_BAR_H_

#include <chrono>
#include <cstdint>

#include "assay/client.h"

namespace assay::cli {

// Shows on standard error how far an upload is, if that is a terminal and the
// upload is long. Leaves nothing behind.
class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  // For a call that ends before the bar does.
  client::CallOptions Attach();

 private:
  void Update(int64_t sent, int64_t total);

  std::chrono::steady_clock::time_point next_drawing_;
  bool drawn_ = false;
};

}  // namespace assay::cli

#endif  // ASSAY_CLIENT_CLI_IO_PROGRESS_BAR_H_
