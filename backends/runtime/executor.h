#ifndef ASSAY_BACKENDS_RUNTIME_EXECUTOR_H_
#define ASSAY_BACKENDS_RUNTIME_EXECUTOR_H_

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "backends/runtime/aligned_inputs.h"
#include "backends/runtime/frame.h"
#include "backends/runtime/program.h"
#include "backends/runtime/request_state.h"
#include "backends/runtime/row_sharing.h"
#include "backends/runtime/session.h"
#include "base/saturating.h"
#include "validator/passes/request_checks.h"

namespace assay {

// What is behind a Session: it takes a request in, and owns the frames that run
// it.
class Executor {
 public:
  // See MemoryBudget for `whole_budget`.
  Executor(std::shared_ptr<const Program> program, int threads,
           MemoryBudget* whole_budget = nullptr);

  absl::StatusOr<RunResult> Run(const Request& request,
                                const Cancellation& cancellation);

  void set_profile(Profile* profile) { profile_ = profile; }
  void set_continuing(bool continuing) { continuing_ = continuing; }

  // For frames.
  Profile* profile() const { return profile_; }
  const Program& program() const { return *program_; }
  RequestState& state() { return state_; }
  int64_t request_number() const { return request_number_; }
  // Of the last request that started with fresh state.
  int64_t fresh_request_number() const { return fresh_request_number_; }
  Frame& FrameOf(int32_t subgraph);
  StageRoom& stage_room() { return stage_room_; }
  void Count(BackendKind backend, int32_t operations, int64_t macs) {
    Work& work = placement_[static_cast<size_t>(backend)];
    work.operations += operations;
    work.macs = SaturatingAdd(work.macs, macs);
  }

 private:
  absl::Status Check(const Request& request);
  absl::StatusOr<RunResult> Attempt(const CheckedRequest& request,
                                    const Cancellation& cancellation);
  absl::Status SetInputs(Frame& frame, const CheckedRequest& request);
  absl::Status SetStrings(Frame& frame, const Port& port,
                          const TensorData& input);
  absl::Status GetOutput(const Frame& frame, const Port& port,
                         TensorData& output);
  void ReleaseMemory();

  std::shared_ptr<const Program> program_;
  RequestState state_;
  RowSharing sharing_;
  AlignedInputs aligned_inputs_;
  // For each subgraph; null until it first runs.
  std::vector<std::unique_ptr<Frame>> frames_;
  StageRoom stage_room_;
  // The last request, and what its checks found if it passed them.
  Request request_;
  std::optional<CheckedRequest> checked_;
  // Kept for their memory.
  std::vector<ByteSpan> in_place_;
  TensorView result_;
  std::vector<TensorData> outputs_;
  Profile* profile_ = nullptr;
  int64_t request_number_ = 0;
  int64_t fresh_request_number_ = 0;
  bool continuing_ = false;
  bool last_run_failed_ = false;
  std::array<Work, kBackendKindCount> placement_;
};

}  // namespace assay

#endif  // ASSAY_BACKENDS_RUNTIME_EXECUTOR_H_
