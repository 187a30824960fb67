#ifndef ASSAY_CLIENT_CLI_GATE_INBOX_H_
#define ASSAY_CLIENT_CLI_GATE_INBOX_H_

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "backends/pool/caller.h"
#include "server/http/transport/message.h"

namespace assay::cli {

// The versions that MLflow's webhook has announced. Thread-safe.
class Inbox {
 public:
  // A model's name and its version.
  using Item = std::pair<std::string, std::string>;

  explicit Inbox(std::string secret) : secret_(std::move(secret)) {}

  // Answers at once, as MLflow waits only briefly. Any GET is a health check.
  http::Response Answer(const http::Request& request);

  // Empty if none comes by `deadline`.
  std::optional<Item> Take(Clock::time_point deadline);

 private:
  absl::Status Accept(const http::Request& request);

  const std::string secret_;
  std::mutex mutex_;
  std::condition_variable has_items_;
  std::deque<Item> items_;
};

}  // namespace assay::cli

#endif  // ASSAY_CLIENT_CLI_GATE_INBOX_H_
