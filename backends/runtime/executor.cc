#include "backends/runtime/executor.h"

#include <algorithm>
#include <span>
#include <string_view>
#include <utility>

#include "base/bytes.h"
#include "base/saturating.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "validator/ir/elements.h"
#include "validator/report/fault.h"

namespace assay {
namespace {

StageRoom WholeRoom(const Program& program) {
  constexpr int64_t kSettledBytes = 16 << 20;
  constexpr int64_t kSteps = 8192;
  // The reference alone runs the graph as it was written.
  if (program.preferred_backend().kind() == BackendKind::kReference)
    return {0, kSteps};
  return {std::min(kSettledBytes, program.limits().max_memory_bytes / 16),
          kSteps};
}

// In all that CheckRequest() looks at.
bool AreAlike(const Request& a, const Request& b) {
  return a.signature == b.signature && a.outputs == b.outputs &&
         std::ranges::equal(
             a.inputs, b.inputs, [](const TensorData& x, const TensorData& y) {
               return x.name == y.name && x.dtype == y.dtype &&
                      x.dims == y.dims && x.bytes.size() == y.bytes.size();
             });
}

}  // namespace

Executor::Executor(std::shared_ptr<const Program> program, int threads,
                   MemoryBudget* whole_budget)
    : program_(std::move(program)),
      state_(program_->limits(), threads, whole_budget),
      sharing_(program_, state_),
      frames_(program_->graph().subgraphs.size()),
      stage_room_(WholeRoom(*program_)) {}

absl::Status Executor::Check(const Request& request) {
  if (checked_ && AreAlike(request, request_)) {
    for (size_t i = 0; i < request.inputs.size(); ++i)
      request_.inputs[i].bytes = request.inputs[i].bytes;
    return absl::OkStatus();
  }
  checked_.reset();
  request_ = request;
  ASSIGN_OR_RETURN(
      checked_, CheckRequest(program_->graph(), request_, program_->limits()));
  return absl::OkStatus();
}

absl::StatusOr<RunResult> Executor::Run(const Request& request,
                                        const Cancellation& cancellation) {
  if (continuing_ && last_run_failed_) {
    return absl::FailedPreconditionError(
        "an earlier request of the sequence failed midway, and spoilt its "
        "state; start the sequence again");
  }
  RETURN_IF_ERROR(Check(request));
  if (request_number_ == 0) {
    ASSIGN_OR_RETURN(state_.queue(), program_->preferred_backend().OpenQueue());
  }
  if (profile_ == nullptr && !continuing_ && sharing_.Suits(request)) {
    absl::StatusOr<RunResult> shared = sharing_.Run(request, cancellation);
    if (shared.ok()) sharing_.Learn(request, *shared);
    last_run_failed_ = !shared.ok();
    if (shared.ok() || absl::IsDeadlineExceeded(shared.status()) ||
        absl::IsCancelled(shared.status()))
      return shared;
    // A run of the whole may need less memory, or else finds the right words.
    ReleaseMemory();
  }
  const bool holds_memory = state_.budget().used() > 0;
  absl::StatusOr<RunResult> result = Attempt(*checked_, cancellation);
  // Buffers that earlier requests grew must not count against this one.
  if (absl::IsResourceExhausted(result.status())) {
    ReleaseMemory();
    if (holds_memory && !continuing_) result = Attempt(*checked_, cancellation);
  }
  if (result.ok()) sharing_.Learn(request, *result);
  last_run_failed_ = !result.ok();
  return result;
}

absl::StatusOr<RunResult> Executor::Attempt(const CheckedRequest& request,
                                            const Cancellation& cancellation) {
  ++request_number_;
  placement_ = {};
  if (!continuing_) {
    fresh_request_number_ = request_number_;
    state_.Forget();
  }
  state_.Begin(cancellation);
  Frame& frame = FrameOf(request.entry->subgraph);
  RETURN_IF_ERROR(frame.Enter());
  RETURN_IF_ERROR(SetInputs(frame, request));
  if (absl::Status status = frame.Run(); !status.ok()) {
    // Work that is still queued must not run into the next request.
    if (state_.queue() != nullptr) state_.queue()->Finish().IgnoreError();
    return status;
  }
  outputs_.resize(request.outputs.size());
  int64_t answer_bytes = 0;
  for (size_t i = 0; i < outputs_.size(); ++i) {
    RETURN_IF_ERROR(GetOutput(frame, *request.outputs[i], outputs_[i]));
    answer_bytes = SaturatingAdd(answer_bytes, std::ssize(outputs_[i].bytes));
  }
  // A model can list one tensor as an output many times, and the caller copies
  // each.
  RETURN_IF_ERROR(MemoryBudget(program_->limits()).Take(answer_bytes));
  return RunResult{outputs_, placement_};
}

absl::Status Executor::SetInputs(Frame& frame, const CheckedRequest& request) {
  const std::vector<Port>& ports = request.entry->inputs;
  in_place_.clear();
  for (size_t i = 0; i < ports.size(); ++i) {
    if (frame.ReadsInPlace(ports[i].tensor))
      in_place_.push_back(request.inputs[i]->bytes);
  }
  RETURN_IF_ERROR(aligned_inputs_.Align(in_place_));
  auto aligned = in_place_.begin();
  for (size_t i = 0; i < ports.size(); ++i) {
    const TensorId id = ports[i].tensor;
    const TensorData& input = *request.inputs[i];
    const ByteSpan bytes = frame.ReadsInPlace(id) ? *aligned++ : input.bytes;
    RETURN_IF_ERROR(input.dtype == DataType::kString
                        ? SetStrings(frame, ports[i], input)
                        : frame.SetInput(id, input.dims, bytes.data()));
  }
  return absl::OkStatus();
}

absl::Status Executor::SetStrings(Frame& frame, const Port& port,
                                  const TensorData& input) {
  const auto strings = DecodeStrings(input.bytes, Product(input.dims));
  if (!strings.ok())
    return Fault(Rule::kRequestLength, "in input %s, %s", Quote(port.name),
                 strings.status().message());
  return frame.SetInput(port.tensor, input.dims,
                        reinterpret_cast<const std::byte*>(strings->data()));
}

absl::Status Executor::GetOutput(const Frame& frame, const Port& port,
                                 TensorData& output) {
  frame.GetResult(port.tensor, result_);
  output.name = port.name;
  output.dtype = result_.dtype;
  output.dims = result_.dims;
  output.bytes = {result_.data, result_.byte_size()};
  if (result_.dtype != DataType::kString) return absl::OkStatus();

  const std::span<const std::string_view> strings =
      result_.elements<const std::string_view>();
  // Many elements can view one long text, so the size is checked before it is
  // built.
  int64_t size = 0;
  for (const std::string_view text : strings)
    size = SaturatingAdd(size, std::ssize(text));
  RETURN_IF_ERROR(state_.budget().Take(size));
  state_.budget().GiveBack(size);
  ASSIGN_OR_RETURN(const std::string_view encoded,
                   state_.KeepString(EncodeStrings(strings)));
  output.bytes = AsBytes(encoded);
  return absl::OkStatus();
}

void Executor::ReleaseMemory() {
  sharing_.ReleaseMemory();
  aligned_inputs_.ReleaseMemory();
  state_.Forget();
  for (std::unique_ptr<Frame>& frame : frames_) frame.reset();
  stage_room_ = WholeRoom(*program_);
  state_.budget().GiveBack(state_.budget().used());
}

Frame& Executor::FrameOf(int32_t subgraph) {
  if (frames_[subgraph] == nullptr)
    frames_[subgraph] = std::make_unique<Frame>(*this, subgraph);
  return *frames_[subgraph];
}

}  // namespace assay
