#include "backends/pool/worker_main.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <memory>
#include <string>
#include <thread>
#include <utility>

#include "absl/status/statusor.h"
#include "backends/catalog.h"
#include "backends/opencl/opencl_backend.h"
#include "backends/pool/lane.h"
#include "backends/pool/protocol.h"
#include "backends/pool/refusal.h"
#include "backends/pool/wire.h"
#include "backends/pool/worker_confinement.h"
#include "backends/pool/worker_reply.h"
#include "backends/pool/worker_serving.h"
#include "backends/runtime/program.h"
#include "backends/runtime/session.h"
#include "backends/thread_pool.h"
#include "backends/trial/trial.h"
#include "base/status_macros.h"
#include "validator/formats/import.h"
#include "validator/passes/request_checks.h"
#include "validator/report/fault.h"

namespace assay {
namespace {

using internal::Reply;
using internal::Task;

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

absl::StatusOr<Reply> ValidationReply(const Task& task, const ModelFiles& files,
                                      const AllBackends& backends) {
  ASSIGN_OR_RETURN(const ValidateOptions options,
                   ToValidateOptions(task.validate(), LimitsOf(task)));
  Reply reply;
  *reply.mutable_report() = Assess(files, options, backends).report;
  return reply;
}

Reply FileNamesReply(const Task& task, const ModelFile& model) {
  Reply reply;
  for (const std::string& name :
       NamedFiles(model.contents.bytes(), LimitsOf(task)))
    reply.add_file_names(name);
  return reply;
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

absl::Status DoTask(Channel& control, const Task& task,
                    absl::Status confinement) {
  ASSIGN_OR_RETURN(ModelFiles files, ReceiveFiles(control, task));
  // These three need files and calls that the worker is about to lose.
  const int cores = AvailableCores();
  const AllBackends backends =
      task.has_validate() ? OpenAllBackends(task.asks_driver()) : AllBackends();
  if (task.needs_driver()) ListOpenClDevices();
  if (confinement.ok()) confinement = FinishConfinement(task);
  if (!confinement.ok()) return SendReply(control, confinement);

  switch (task.kind_case()) {
    case Task::kLoad:
      return LoadAndServe(control, task, std::move(files), cores);
    case Task::kTrial:
      return ServeTrial(control, task, std::move(files));
    case Task::kProbe:
      return SendReply(control, ProbeReply(task));
    case Task::kValidate:
      return SendReply(control, ValidationReply(task, files, backends));
    case Task::kNameFiles:
      return SendReply(control, FileNamesReply(task, files.at(0)));
    default:
      return SendReply(control, DevicesReply());
  }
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
  Channel control{UniqueFd(kControlFd)};
  Task task;
  if (!control.Receive(task).ok()) return EXIT_FAILURE;
  const absl::Status confinement = BeginConfinement(task);
  // This thread only watches the socket, so the worker dies with the server
  // whatever its task is doing. _Exit() spares that task the destructors.
  std::thread([&] {
    if (!DoTask(control, task, confinement).ok()) std::_Exit(EXIT_FAILURE);
  }).detach();
  control.AwaitClose();
  std::_Exit(EXIT_SUCCESS);
}

}  // namespace assay
