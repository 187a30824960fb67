#ifndef ASSAY_BACKENDS_POOL_ROW_BATCH_H_
#define ASSAY_BACKENDS_POOL_ROW_BATCH_H_

#include <chrono>
#include <cstdint>
#include <mutex>
#include <string>
#include <vector>

#include "backends/pool/run_output.h"
#include "validator/ir/limits.h"
#include "validator/request.h"

namespace assay {

// Requests to a batchable model, joined along the first axis. They must outlive
// it.
class RowBatch {
 public:
  explicit RowBatch(const Limits& limits) : limits_(limits) {}

  // Adds a request if it is well formed, differs from the others only in its
  // rows, and leaves the batch within the limits.
  bool Add(const Request& request);

  int64_t bytes() const { return bytes_; }

  // Lasts as long as this batch.
  Request Join();

  // One for each request, in order. Empty if `joined` does not have their rows.
  std::vector<RunOutput> Split(const RunOutput& joined) const;

 private:
  const Limits& limits_;
  std::vector<const Request*> requests_;
  int64_t rows_ = 0;
  int64_t bytes_ = 0;
  std::vector<std::string> joined_inputs_;
};

// Learns whether joining a model's requests saves time. Where it does not, as
// for a convolutional network on a CPU, it would only make latency uneven.
// Thread-safe.
class JoiningAdvisor {
 public:
  // For a run that others compete with. Now and then it tries the worse way.
  bool ShouldJoin();
  void Record(bool was_joined, std::chrono::nanoseconds time,
              int64_t input_bytes);

 private:
  struct Cost {
    int samples = 0;
    // A minimum that slowly rises, since noise only ever adds time.
    double per_byte = 0;
  };

  std::mutex mutex_;
  Cost alone_;
  Cost joined_;
  int64_t questions_ = 0;
};

}  // namespace assay

#endif  // ASSAY_BACKENDS_POOL_ROW_BATCH_H_
