#include "backends/pool/worker_serving.h"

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
#include <thread>
#include <utility>

#include "absl/status/statusor.h"
#include "backends/catalog.h"
#include "backends/opencl/opencl_backend.h"
#include "backends/pool/lane.h"
#include "backends/pool/protocol.h"
#include "backends/pool/refusal.h"
#include "backends/pool/wire.h"
#include "backends/pool/worker_reply.h"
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
  reply.set_batchable(validation.report.batching().batchable());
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
  session.SetContinuing(lane.continues());
  ASSIGN_OR_RETURN(const RunResult result,
                   session.Run(request, {.cancelled = &lane.cancelled()}));
  RETURN_IF_ERROR(CheckOutputBytes(TotalBytes(result.outputs), limits));
  RETURN_IF_ERROR(lane.WriteOutputs(result.outputs));
  Reply reply;
  *reply.mutable_summary() = Summarize(result);
  return reply;
}

void ServeLane(Lane lane, const std::shared_ptr<const Program>& program,
               int cores) {
  // Few operators of one request keep more busy.
  constexpr int kMostThreads = 8;
  const bool is_cpu = program->preferred_backend().kind() == BackendKind::kCpu;
  Session session(program, is_cpu ? std::min(cores, kMostThreads) : 1);
  v1::RunOptions options;
  while (lane.channel().Receive(options).ok()) {
    const auto reply = RunReply(options, lane, session, program->limits());
    if (!SendReply(lane.channel(), reply, program.get()).ok()) return;
  }
}

}  // namespace

absl::Status LoadAndServe(Channel& control, const Task& task, ModelFiles files,
                          int cores) {
  // The pool times a load only while a request waits for it. This ends one that
  // hangs after they have all left.
  alarm(std::min<int64_t>(LimitsOf(task).max_run_seconds, INT_MAX) + 1);
  std::shared_ptr<const Program> program;
  const auto reply = LoadReply(task, std::move(files), program);
  alarm(0);
  RETURN_IF_ERROR(SendReply(control, reply, program.get()));
  while (program != nullptr) {
    ASSIGN_OR_RETURN(Lane lane, Lane::Accept(control));
    std::thread(ServeLane, std::move(lane), program, cores).detach();
  }
  return absl::OkStatus();
}

}  // namespace assay
