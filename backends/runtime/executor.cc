#include "backends/runtime/executor.h"

#include <utility>

#include "base/saturating.h"
#include "base/text.h"
#include "validator/ir/elements.h"
#include "validator/report/fault.h"

namespace assay {

Executor::Executor(std::shared_ptr<const Program> program, int threads)
    : program_(std::move(program)),
      state_(program_->limits(), threads),
      frames_(program_->graph().subgraphs.size()) {}

absl::StatusOr<RunResult> Executor::Run(const Request& request,
                                        const Cancellation& cancellation) {
  ASSIGN_OR_RETURN(
      const CheckedRequest checked,
      CheckRequest(program_->graph(), request, program_->limits()));
  if (request_number_ == 0) {
    ASSIGN_OR_RETURN(state_.queue(), program_->preferred_backend().OpenQueue());
  }
  const bool holds_memory = state_.budget().used() > 0;
  absl::StatusOr<RunResult> result = Attempt(checked, cancellation);
  // Buffers that earlier requests grew must not count against this one.
  if (absl::IsResourceExhausted(result.status())) {
    ReleaseMemory();
    if (holds_memory) result = Attempt(checked, cancellation);
  }
  return result;
}

absl::StatusOr<RunResult> Executor::Attempt(const CheckedRequest& request,
                                            const Cancellation& cancellation) {
  ++request_number_;
  placement_ = {};
  state_.Begin(cancellation);
  Frame& frame = FrameOf(request.entry->subgraph);
  RETURN_IF_ERROR(frame.Enter());
  for (size_t i = 0; i < request.inputs.size(); ++i)
    RETURN_IF_ERROR(
        SetInput(frame, request.entry->inputs[i], *request.inputs[i]));
  if (absl::Status status = frame.Run(); !status.ok()) {
    // Work that is still queued must not run into the next request.
    if (state_.queue() != nullptr) state_.queue()->Finish().IgnoreError();
    return status;
  }
  RunResult result = {.placement = placement_};
  int64_t answer_bytes = 0;
  for (const Port* port : request.outputs) {
    ASSIGN_OR_RETURN(result.outputs.emplace_back(), GetOutput(frame, *port));
    answer_bytes =
        SaturatingAdd(answer_bytes, std::ssize(result.outputs.back().bytes));
  }
  // A model can list one tensor as an output many times, and the caller copies
  // each.
  RETURN_IF_ERROR(MemoryBudget(program_->limits()).Take(answer_bytes));
  return result;
}

absl::Status Executor::SetInput(Frame& frame, const Port& port,
                                const TensorData& input) {
  if (input.dtype != DataType::kString)
    return frame.SetInput(port.tensor, input.dims, input.bytes.data());
  const auto strings = DecodeStrings(input.bytes, Product(input.dims));
  if (!strings.ok())
    return Fault(Rule::kRequestLength, "in input %s, %s", Quote(port.name),
                 strings.status().message());
  return frame.SetInput(port.tensor, input.dims,
                        reinterpret_cast<const std::byte*>(strings->data()));
}

absl::StatusOr<TensorData> Executor::GetOutput(const Frame& frame,
                                               const Port& port) {
  const TensorView view = frame.Result(port.tensor);
  TensorData output = {.name = port.name,
                       .dtype = view.dtype,
                       .dims = view.dims,
                       .bytes = {view.data, view.byte_size()}};
  if (view.dtype != DataType::kString) return output;
  const std::span<const std::string_view> strings =
      view.elements<const std::string_view>();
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
  return output;
}

void Executor::ReleaseMemory() {
  state_.Begin({});
  for (std::unique_ptr<Frame>& frame : frames_) frame.reset();
  state_.budget().GiveBack(state_.budget().used());
}

Frame& Executor::FrameOf(int32_t subgraph) {
  if (frames_[subgraph] == nullptr)
    frames_[subgraph] = std::make_unique<Frame>(*this, subgraph);
  return *frames_[subgraph];
}

void Executor::Count(BackendKind backend, int32_t operations, int64_t macs) {
  Work& work = placement_[static_cast<size_t>(backend)];
  work.operations += operations;
  work.macs = SaturatingAdd(work.macs, macs);
}

}  // namespace assay
