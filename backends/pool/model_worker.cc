#include "backends/pool/model_worker.h"

#include <algorithm>
#include <chrono>
#include <string>
#include <utility>

#include "backends/pool/protocol.h"
#include "backends/pool/refusal.h"
#include "backends/pool/wire.h"
#include "base/bytes.h"
#include "base/status_macros.h"

namespace assay {
namespace {

// How long a run has to stop by itself before its worker is killed.
constexpr std::chrono::seconds kGrace(2);

v1::RunOptions ToOptions(const Request& request) {
  v1::RunOptions options;
  options.set_signature(request.signature);
  for (const TensorData& input : request.inputs) {
    *options.add_inputs() = ToHeader(input);
  }
  for (const std::string& name : request.outputs) options.add_outputs(name);
  return options;
}

bool IsWellFormed(const TensorData& tensor) {
  if (std::ranges::any_of(tensor.dims, [](int64_t dim) { return dim < 0; })) {
    return false;
  }
  return tensor.dtype == DataType::kString ||
         std::cmp_equal(tensor.bytes.size(),
                        ByteSize(tensor.dtype, Product(tensor.dims)));
}

}  // namespace

// A file is mostly weights. Some of them may stay on the host, so a model that
// is larger than the device is still tried, alone.
int64_t ExpectedDeviceBytes(const ModelSource& model,
                            const DeviceInfo& device) {
  if (device.backend != BackendKind::kOpenCl) return 0;
  return std::min(model.size_bytes, device.memory_bytes);
}

ModelWorker::ModelWorker(std::unique_ptr<WorkerProcess> process,
                         BackendKind backend, const DeviceInfo& device,
                         const ModelSource& model, const Limits& limits)
    : process_(std::move(process)),
      backend_(backend),
      device_index_(device.index),
      file_bytes_(model.size_bytes),
      limits_(limits),
      device_bytes_(ExpectedDeviceBytes(model, device)),
      host_bytes_(model.size_bytes) {}

absl::StatusOr<RunOutput> ModelWorker::Run(std::optional<Lane>& lane,
                                           const Request& request,
                                           const Caller& caller, RunMode mode) {
  const Clock::time_point start = Clock::now();
  RETURN_IF_ERROR(lane->WriteInputs(request.inputs));
  lane->has_all_cores() = mode.has_all_cores;
  lane->continues() = mode.continues;
  const Clock::time_point sent = Clock::now();
  absl::StatusOr<internal::Reply> reply = Exchange(*lane, request, caller);
  if (!reply.ok()) {
    lane.reset();
    return reply.status();
  }
  const Clock::time_point answered = Clock::now();
  absl::StatusOr<RunOutput> output =
      CopyOutputs(*lane, *std::move(reply), caller);
  lane->Trim();
  if (!output.ok()) return output;
  output->times = {.input = sent - start,
                   .compute = answered - sent,
                   .output = Clock::now() - answered};
  if (is_batchable_ && !request.inputs.empty() &&
      !request.inputs[0].dims.empty())
    output->rows = output->batch_rows = request.inputs[0].dims[0];
  return output;
}

void ModelWorker::GiveBack(Lane lane) {
  const std::scoped_lock lock(lanes_mutex_);
  idle_lanes_.push_back(std::move(lane));
}

bool ModelWorker::IsUsable() { return !failed_ && !process_->HasEnded(); }

absl::StatusOr<Lane> ModelWorker::TakeLane(const ModelSource& model,
                                           const Caller& caller) {
  if (const std::scoped_lock lock(lanes_mutex_); !idle_lanes_.empty()) {
    Lane lane = std::move(idle_lanes_.back());
    idle_lanes_.pop_back();
    return lane;
  }
  std::unique_lock lock(control_mutex_, std::defer_lock);
  while (!lock.try_lock_until(caller.NextCheck())) {
    RETURN_IF_ERROR(caller.Check());
  }
  RETURN_IF_ERROR(AwaitLoad(model, caller));
  absl::StatusOr<Lane> lane =
      Lane::Offer(process_->control(), {.deadline = Clock::now() + kGrace});
  if (!lane.ok()) return process_->Abandon(lane.status());
  return lane;
}

absl::Status ModelWorker::AwaitLoad(const ModelSource& model,
                                    const Caller& caller) {
  if (load_outcome_) return *load_outcome_;
  if (!load_deadline_) {
    load_deadline_ = SecondsFromNow(limits_.max_run_seconds);
    if (absl::Status status = StartLoad(model); !status.ok()) {
      return FinishLoad(std::move(status));
    }
  }
  internal::Reply reply;
  const absl::Status received =
      process_->control().Receive(reply, caller.Until(*load_deadline_));
  if (received.ok()) {
    Note(reply);
    Measure();
    is_batchable_ = reply.batchable();
    return FinishLoad(reply.has_report() ? RefuseInvalidModel(reply.report())
                                         : StatusOf(reply));
  }
  RETURN_IF_ERROR(caller.Check());
  return FinishLoad(BlameTimeLimit(process_->Abandon(received),
                                   "loading the model", {}, limits_));
}

absl::Status ModelWorker::StartLoad(const ModelSource& model) {
  ASSIGN_OR_RETURN(const std::vector<OpenFile> files, model.open());
  internal::Task task;
  task.set_needs_driver(backend_ == BackendKind::kOpenCl);
  *task.mutable_load() = ToLoad(backend_, device_index_);
  const absl::Status sent =
      process_->SendTask(std::move(task), files, {.deadline = *load_deadline_});
  return sent.ok() ? sent : process_->Abandon(sent);
}

absl::Status ModelWorker::FinishLoad(absl::Status outcome) {
  load_outcome_ = outcome;
  is_loaded_ = outcome.ok();
  failed_ = !outcome.ok();
  return outcome;
}

absl::StatusOr<internal::Reply> ModelWorker::Exchange(Lane& lane,
                                                      const Request& request,
                                                      const Caller& caller) {
  const Clock::time_point limit = SecondsFromNow(limits_.max_run_seconds);
  // The worker goes on if only this lane fails here: it sees the lane close.
  absl::Status status =
      lane.channel().Send(ToOptions(request), caller.Until(limit));
  if (absl::IsUnavailable(status)) return process_->Abandon(status);
  RETURN_IF_ERROR(status);

  internal::Reply reply;
  status = lane.channel().Receive(reply, caller.Until(limit));
  if (status.ok()) {
    Note(reply);
    return reply;
  }
  if (absl::IsUnavailable(status)) return process_->Abandon(status);

  status = BlameTimeLimit(status, "the run", caller, limits_);
  lane.cancelled() = true;
  const absl::Status stopped =
      lane.channel().Receive(reply, {.deadline = Clock::now() + kGrace});
  if (stopped.ok()) return FailureReply(status);
  process_->Abandon(stopped).IgnoreError();
  return status;
}

void ModelWorker::Note(const internal::Reply& reply) {
  // No device has more, and sums of these cannot overflow.
  constexpr int64_t kMostBytes = int64_t{1} << 48;
  if (backend_ != BackendKind::kOpenCl) return;
  device_bytes_ = std::clamp<int64_t>(reply.device_bytes(), 0, kMostBytes);
  if (absl::IsInternal(StatusOf(reply))) failed_ = true;
}

absl::StatusOr<RunOutput> ModelWorker::CopyOutputs(Lane& lane,
                                                   internal::Reply reply,
                                                   const Caller& caller) {
  RETURN_IF_ERROR(StatusOf(reply));
  const auto malformed = [this] {
    return process_->Abandon(absl::UnavailableError("malformed outputs"));
  };
  const TensorHeaders& headers = reply.summary().outputs();
  const absl::StatusOr<int64_t> size = TotalBytes(headers);
  if (!size.ok() || !CheckOutputBytes(*size, limits_).ok()) return malformed();
  ASSIGN_OR_RETURN(const ByteSpan bytes, lane.ReadOutputs(*size));
  if (caller.reserve) RETURN_IF_ERROR(caller.reserve(*size));
  const auto tensors = ToTensors(headers, bytes);
  if (!tensors.ok() || !std::ranges::all_of(*tensors, IsWellFormed)) {
    return malformed();
  }
  RunOutput output = {.backend = backend_,
                      .summary = std::move(*reply.mutable_summary())};
  for (const TensorData& tensor : *tensors) {
    output.data.emplace_back(AsText(tensor.bytes));
  }
  return output;
}

}  // namespace assay
