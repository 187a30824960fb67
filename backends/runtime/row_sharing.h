#ifndef ASSAY_BACKENDS_RUNTIME_ROW_SHARING_H_
#define ASSAY_BACKENDS_RUNTIME_ROW_SHARING_H_

#include <memory>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "backends/runtime/memory.h"
#include "backends/runtime/program.h"
#include "backends/runtime/request_state.h"
#include "backends/runtime/session.h"

namespace assay {

// Gives each thread some rows of a batch, to take through the whole model in
// memory of its own. Threads then neither wait for each other after every
// operator, nor pass tensors between their caches.
class RowSharing {
 public:
  // `state` has the threads and the budget, and outlives this.
  RowSharing(std::shared_ptr<const Program> program, RequestState& state);
  ~RowSharing();

  // For a request that has passed its checks.
  bool Suits(const Request& request) const;
  // A failure's message is about some of the rows, and not for users.
  absl::StatusOr<RunResult> Run(const Request& request,
                                const Cancellation& cancellation);
  // Notes the work of a run, shared or not, for Suits().
  void Learn(const Request& request, const RunResult& result);
  void ReleaseMemory();

 private:
  struct Share;

  absl::StatusOr<RunResult> Join(int64_t rows);
  absl::Status JoinOutput(size_t output, int64_t rows);

  std::shared_ptr<const Program> program_;
  RequestState& state_;
  // For each byte of input. Unset until a run tells.
  std::optional<double> macs_;
  // Sharing has failed on so many bytes of input, and would again.
  int64_t too_many_bytes_ = INT64_MAX;
  std::vector<std::unique_ptr<Share>> shares_;
  std::vector<HostBuffer> joined_;
  std::vector<TensorData> outputs_;
};

}  // namespace assay

#endif  // ASSAY_BACKENDS_RUNTIME_ROW_SHARING_H_
