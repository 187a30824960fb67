#ifndef ASSAY_BACKENDS_RUNTIME_EXECUTOR_H_
#define ASSAY_BACKENDS_RUNTIME_EXECUTOR_H_

#include <memory>
#include <vector>

#include "backends/runtime/frame.h"
#include "backends/runtime/program.h"
#include "backends/runtime/request_state.h"
#include "backends/runtime/session.h"
#include "validator/passes/request_checks.h"

namespace assay {

// What is behind a Session: it takes a request in, and owns the frames that run
// it.
class Executor {
 public:
  Executor(std::shared_ptr<const Program> program, int threads);

  absl::StatusOr<RunResult> Run(const Request& request,
                                const Cancellation& cancellation);

  void set_profile(Profile* profile) { profile_ = profile; }

  // For frames.
  Profile* profile() const { return profile_; }
  const Program& program() const { return *program_; }
  RequestState& state() { return state_; }
  int64_t request_number() const { return request_number_; }
  Frame& FrameOf(int32_t subgraph);
  void Count(BackendKind backend, int32_t operations, int64_t macs);

 private:
  absl::StatusOr<RunResult> Attempt(const CheckedRequest& request,
                                    const Cancellation& cancellation);
  absl::Status SetInput(Frame& frame, const Port& port,
                        const TensorData& input);
  absl::StatusOr<TensorData> GetOutput(const Frame& frame, const Port& port);
  void ReleaseMemory();

  std::shared_ptr<const Program> program_;
  RequestState state_;
  // For each subgraph; null until it first runs.
  std::vector<std::unique_ptr<Frame>> frames_;
  Profile* profile_ = nullptr;
  int64_t request_number_ = 0;
  std::array<Work, kBackendKindCount> placement_;
};

}  // namespace assay

#endif  // ASSAY_BACKENDS_RUNTIME_EXECUTOR_H_
