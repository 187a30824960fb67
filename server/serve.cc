#include "server/serve.h"

#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstring>
#include <utility>

#include "absl/strings/str_join.h"
#include "base/status_macros.h"
#include "server/address.h"
#include "server/engine.h"
#include "server/grpc/grpc_server.h"
#include "server/http/http_server.h"
#include "server/log.h"
#include "server/store/open_store.h"

namespace assay {
namespace {

// With the rest of a stop, within the 10 s that container engines allow.
constexpr std::chrono::seconds kDrainTime(5);

void TuneProcess() {
  // By default glibc maps, faults in and unmaps every large message anew.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
  mallopt(M_TOP_PAD, 16 << 20);
  // Each concurrent run of each loaded model holds descriptors.
  rlimit files = {};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
}

// Blocks the signals that AwaitStop() takes, here and in all later threads.
sigset_t TakeOverSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGTERM, SIGINT, SIGCHLD}) {
    sigaddset(&signals, signal);
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  // A parent that ignores SIGCHLD would have the kernel reap our workers.
  std::signal(SIGCHLD, SIG_DFL);
  std::signal(SIGPIPE, SIG_IGN);
  return signals;
}

// Returns the signal that asked for the stop.
int AwaitStop(const sigset_t& signals, Engine& engine) {
  int signal = 0;
  while (sigwait(&signals, &signal) == 0 && signal == SIGCHLD) {
    engine.ReapWorkers();
  }
  return signal;
}

std::string DeviceIds(const Engine& engine) {
  return absl::StrJoin(
      engine.devices(), ",",
      [](std::string* ids, const DeviceInfo& device) { *ids += device.id; });
}

absl::Status ServeUntilSignal(const ServeOptions& options,
                              const sigset_t& signals) {
  ASSIGN_OR_RETURN(const auto grpc_at, Address::Parse("--grpc", options.grpc));
  ASSIGN_OR_RETURN(const auto http_at, Address::Parse("--http", options.http));
  ASSIGN_OR_RETURN(const auto metrics_at,
                   Address::Parse("--metrics", options.metrics));
  ASSIGN_OR_RETURN(auto store, OpenStore(options.store, options.limits));
  const Access access;
  Engine engine(std::move(store), options.limits, access);

  ASSIGN_OR_RETURN(const auto grpc, GrpcServer::Start(grpc_at, engine));
  ASSIGN_OR_RETURN(const auto metrics,
                   HttpServer::StartMetrics(metrics_at, engine));
  // Last, so that the rest answers once this one reports ready.
  ASSIGN_OR_RETURN(const auto http, HttpServer::StartApi(http_at, engine));
  Log(LogLevel::kInfo, "serving",
      {{"grpc", grpc->address().ToString()},
       {"http", http->address().ToString()},
       {"metrics", metrics->address().ToString()},
       {"store", options.store.location},
       {"devices", DeviceIds(engine)},
       {"version", ASSAY_VERSION},
       {"pid", getpid()}});

  const int signal = AwaitStop(signals, engine);
  engine.admission().Close();
  grpc->AnnounceStop();
  Log(LogLevel::kInfo, "stopping", {{"signal", sigabbrev_np(signal)}});
  if (const int calls = engine.admission().AwaitIdle(kDrainTime); calls > 0) {
    Log(LogLevel::kWarning, "cancelling", {{"calls", calls}});
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status Serve(const ServeOptions& options) {
  TuneProcess();
  RETURN_IF_ERROR(ServeUntilSignal(options, TakeOverSignals()));
  Log(LogLevel::kInfo, "stopped");
  return absl::OkStatus();
}

}  // namespace assay
