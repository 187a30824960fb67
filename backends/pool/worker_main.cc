#include "backends/pool/worker_main.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <memory>
#include <thread>
#include <utility>

#include "backends/catalog.h"
#include "backends/opencl/opencl_backend.h"
#include "backends/pool/lane.h"
#include "backends/pool/protocol.h"
#include "backends/pool/refusal.h"
#include "backends/pool/wire.h"
#include "backends/runtime/program.h"
#include "backends/runtime/session.h"
#include "backends/thread_pool.h"
#include "backends/trial/trial.h"
#include "base/status_macros.h"
#include "validator/passes/request_checks.h"
#include "validator/report/fault.h"

namespace assay {
namespace {

using internal::Reply;
using internal::Task;

// With what `program`, if there is one, holds on its device.
absl::Status SendReply(Channel& channel, absl::StatusOr<Reply> reply,
                       const Program* program = nullptr) {
  const auto send = [&](Reply message) {
    if (program != nullptr)
      message.set_device_bytes(program->preferred_backend().device_bytes());
    return channel.Send(message);
  };
  const absl::Status status =
      reply.ok() ? send(*std::move(reply)) : reply.status();
  // A reply that is too large is refused before any of it is sent.
  return status.ok() ? status : send(FailureReply(Flatten(status)));
}

// The pool has seen the device, so it is a failure if it is not there now.
absl::StatusOr<BackendChain> Open(const internal::Load& load) {
  absl::StatusOr<BackendChain> backends = OpenBackends(
      static_cast<BackendKind>(load.backend()), load.device_index());
  if (backends.ok()) return backends;
  return absl::InternalError(backends.status().message());
}

absl::StatusOr<ModelFiles> ReceiveFiles(Channel& control, const Task& task) {
  ModelFiles files;
  for (const std::string& name : task.file_names()) {
    ASSIGN_OR_RETURN(const UniqueFd file, control.ReceiveDescriptor());
    ASSIGN_OR_RETURN(Blob contents, Blob::Map(file.get()));
    files.push_back({name, std::move(contents)});
  }
  return files;
}

Reply DevicesReply() {
  Reply reply;
  for (const DeviceInfo& device : ListDevices()) {
    *reply.add_devices() = ToMessage(device);
  }
  return reply;
}

absl::StatusOr<Reply> ValidationReply(const Task& task,
                                      const ModelFiles& files) {
  ASSIGN_OR_RETURN(const ValidateOptions options,
                   ToValidateOptions(task.validate(), LimitsOf(task)));
  Reply reply;
  *reply.mutable_report() = Assess(files, options).report;
  return reply;
}

// Leaves `program` null unless the model is ready to run.
absl::StatusOr<Reply> LoadReply(const Task& task, ModelFiles files,
                                std::shared_ptr<const Program>& program) {
  const Limits limits = LimitsOf(task);
  Validation validation = Validate(std::move(files), {.limits = limits});
  Reply reply;
  if (validation.model == nullptr) {
    *reply.mutable_report() = std::move(validation.report);
    return reply;
  }
  ASSIGN_OR_RETURN(BackendChain backends, Open(task.load()));
  ASSIGN_OR_RETURN(program, Program::Compile(std::move(validation.model),
                                             std::move(backends), limits));
  return reply;
}

absl::StatusOr<Reply> RunReply(const v1::RunOptions& options, Lane& lane,
                               Session& session, const Limits& limits) {
  ASSIGN_OR_RETURN(const int64_t size, TotalBytes(options.inputs()));
  ASSIGN_OR_RETURN(const ByteSpan inputs, lane.ReadInputs(size));
  ASSIGN_OR_RETURN(const Request request, ToRequest(options, inputs));
  session.SetSerial(!lane.has_all_cores());
  ASSIGN_OR_RETURN(const RunResult result,
                   session.Run(request, {.cancelled = &lane.cancelled()}));
  RETURN_IF_ERROR(CheckOutputBytes(TotalBytes(result.outputs), limits));
  RETURN_IF_ERROR(lane.WriteOutputs(result.outputs));
  Reply reply;
  *reply.mutable_summary() = Summarize(result);
  return reply;
}

void ServeLane(Lane lane, const std::shared_ptr<const Program>& program) {
  // Few operators of one request keep more busy.
  constexpr int kMostThreads = 8;
  const bool is_cpu = program->preferred_backend().kind() == BackendKind::kCpu;
  Session session(program,
                  is_cpu ? std::min(AvailableCores(), kMostThreads) : 1);
  v1::RunOptions options;
  while (lane.channel().Receive(options).ok()) {
    const auto reply = RunReply(options, lane, session, program->limits());
    if (!SendReply(lane.channel(), reply, program.get()).ok()) return;
  }
}

absl::Status LoadAndServe(Channel& control, const Task& task,
                          ModelFiles files) {
  // The pool times a load only while a request waits for it. This ends one that
  // hangs after they have all left.
  alarm(std::min<int64_t>(LimitsOf(task).max_run_seconds, INT_MAX) + 1);
  std::shared_ptr<const Program> program;
  const auto reply = LoadReply(task, std::move(files), program);
  alarm(0);
  RETURN_IF_ERROR(SendReply(control, reply, program.get()));
  while (program != nullptr) {
    ASSIGN_OR_RETURN(Lane lane, Lane::Accept(control));
    std::thread(ServeLane, std::move(lane), program).detach();
  }
  return absl::OkStatus();
}

absl::StatusOr<Request> ReadSupplied(const v1::TrialOptions& options,
                                     Lane& lane) {
  ASSIGN_OR_RETURN(const int64_t size, TotalBytes(options.inputs()));
  ASSIGN_OR_RETURN(const ByteSpan inputs, lane.ReadInputs(size));
  return ToRequest(options, inputs);
}

absl::Status ServeTrial(Channel& control, const Task& task, ModelFiles files) {
  const Limits limits = LimitsOf(task);
  const Validation validation = Validate(std::move(files), {.limits = limits});
  if (validation.model == nullptr)
    return SendReply(control, RefuseInvalidModel(validation.report));
  RETURN_IF_ERROR(SendReply(control, Reply()));
  ASSIGN_OR_RETURN(Lane lane, Lane::Accept(control));
  // The inputs are there once the first step is asked for.
  internal::Load load;
  RETURN_IF_ERROR(lane.channel().Receive(load));
  ASSIGN_OR_RETURN(const Request supplied, ReadSupplied(task.trial(), lane));
  absl::StatusOr<Trial> trial = Trial::Prepare(*validation.model, supplied,
                                               task.trial().seconds(), limits);
  if (!trial.ok()) return SendReply(lane.channel(), trial.status());
  do {
    Reply reply;
    *reply.mutable_report() = trial->Run(Open(load));
    RETURN_IF_ERROR(SendReply(lane.channel(), std::move(reply)));
  } while (lane.channel().Receive(load).ok());
  return absl::OkStatus();
}

absl::StatusOr<Reply> ProbeReply(const Task& task) {
  RETURN_IF_ERROR(ProbeOpenClDevice(task.probe().device_index()));
  return Reply();
}

absl::Status DoTask(Channel& control) {
  Task task;
  RETURN_IF_ERROR(control.Receive(task));
  ASSIGN_OR_RETURN(ModelFiles files, ReceiveFiles(control, task));
  if (task.has_load()) return LoadAndServe(control, task, std::move(files));
  if (task.has_trial()) return ServeTrial(control, task, std::move(files));
  if (task.has_probe()) return SendReply(control, ProbeReply(task));
  if (task.has_validate()) {
    return SendReply(control, ValidationReply(task, files));
  }
  return SendReply(control, DevicesReply());
}

}  // namespace

int WorkerMain() {
  struct stat socket = {};
  if (fstat(kControlFd, &socket) != 0 || !S_ISSOCK(socket.st_mode)) {
    std::fputs("assay: only `assay serve` starts workers\n", stderr);
    return 2;
  }
  // Drivers start programs of their own.
  fcntl(kControlFd, F_SETFD, FD_CLOEXEC);
  prctl(PR_SET_NAME, "assay-worker");
  // When memory runs out, the kernel should end a worker and not the server.
  std::ofstream("/proc/self/oom_score_adj") << 1000;

  // This thread only watches the socket, so the worker dies with the server
  // whatever its task is doing. _Exit() spares that task the destructors.
  Channel control{UniqueFd(kControlFd)};
  std::thread([&control] {
    if (!DoTask(control).ok()) std::_Exit(EXIT_FAILURE);
  }).detach();
  control.AwaitClose();
  std::_Exit(EXIT_SUCCESS);
}

}  // namespace assay
