#include "server/serve.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstring>
#include <filesystem>
#include <functional>
#include <future>
#include <memory>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "backends/container_limits.h"
#include "backends/pool/single_task.h"
#include "backends/pool/tune_process.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "grpcpp/impl/service_type.h"
#include "registry/policy_file.h"
#include "server/address.h"
#include "server/engine.h"
#include "server/grpc/grpc_server.h"
#include "server/grpc/services.h"
#include "server/http/routes.h"
#include "server/http/transport/server.h"
#include "server/log.h"
#include "server/supervisor.h"

namespace assay {
namespace {

// For a port that takes work.
absl::StatusOr<Address> GuardedAddress(const char* flag,
                                       const std::string& text,
                                       const ServeOptions& options) {
  ASSIGN_OR_RETURN(Address address, Address::Parse(flag, text));
  ASSIGN_OR_RETURN(const bool is_loopback, address.IsLoopback());
  if (is_loopback || options.access.authenticates() ||
      options.allow_unauthenticated)
    return address;
  return absl::InvalidArgumentError(absl::StrFormat(
      "%s %s would let other machines upload, run and delete models. Add "
      "--tokens or --tls-client-ca, or else --allow-unauthenticated",
      flag, Escape(text)));
}

absl::StatusOr<EngineOptions> EngineOptionsOf(const ServeOptions& options) {
  EngineOptions engine = {options.limits, options.sandbox};
  // A request is in memory up to three times: as received, parsed and shared.
  engine.limits.max_pending_bytes =
      std::min(options.limits.max_pending_bytes, AvailableMemory("/") / 4);
  engine.sandbox.hidden = {options.store.location, options.store.repository,
                           options.access.private_key, options.access.tokens};
  // A Kubernetes Secret's files move with each change, within their folder.
  for (const Path secret :
       {options.access.private_key, options.access.tokens}) {
    std::error_code ignored;
    if (std::filesystem::is_symlink(secret, ignored))
      engine.sandbox.hidden.push_back(secret.parent_path());
  }
  ASSIGN_OR_RETURN(engine.policy, ReadPolicyIfAny(options.policy));
  return engine;
}

absl::StatusOr<std::unique_ptr<ModelStore>> OpenStoreFor(
    StoreOptions store, const EngineOptions& engine) {
  store.named_files = [launcher = Launcher{engine.limits, engine.sandbox}](
                          const OpenFile& model) {
    return AskForNamedFiles(model, launcher);
  };
  store.warn = [](const absl::Status& trouble) {
    Log(LogLevel::kWarning, "store_trouble",
        {{"error", std::string(trouble.message())}});
  };
  return OpenStore(store, engine.limits);
}

class Server {
 public:
  explicit Server(const ServeOptions& options)
      : options_(options), access_(options.access) {}

  absl::Status Run() {
    RETURN_IF_ERROR(Start());
    int signal = options_.store.repository.empty() ? 0 : ValidateRepository();
    if (signal == 0) {
      SetReady(true);
      LogStart();
      signal = Await([] { return false; });
    }
    Drain(signal);
    return absl::OkStatus();
  }

 private:
  absl::Status Start() {
    ASSIGN_OR_RETURN(const auto grpc_at,
                     GuardedAddress("--grpc", options_.grpc, options_));
    ASSIGN_OR_RETURN(const auto http_at,
                     GuardedAddress("--http", options_.http, options_));
    ASSIGN_OR_RETURN(const auto metrics_at,
                     Address::Parse("--metrics", options_.metrics));
    RETURN_IF_ERROR(access_.Reload().status());
    ASSIGN_OR_RETURN(const EngineOptions engine, EngineOptionsOf(options_));
    ASSIGN_OR_RETURN(auto store, OpenStoreFor(options_.store, engine));
    engine_ = std::make_unique<Engine>(std::move(store), engine, access_);
    handlers_ =
        std::make_unique<oip::Handlers>(*engine_, options_.allow_shared_memory);

    GrpcServer::Services services;
    services.push_back(NewModelService(*engine_));
    services.push_back(NewInferenceService(*handlers_));
    ASSIGN_OR_RETURN(grpc_,
                     GrpcServer::Start(grpc_at, *engine_, std::move(services),
                                       options_.connection_seconds));
    ASSIGN_OR_RETURN(
        metrics_, http::Server::Start(
                      metrics_at, {.handler = std::bind_front(
                                       http::AnswerMetrics, std::ref(*engine_)),
                                   .limits = engine.limits}));
    ASSIGN_OR_RETURN(
        http_,
        http::Server::Start(
            http_at,
            {.handler = std::bind_front(http::AnswerApi, std::ref(*handlers_)),
             .limits = engine.limits,
             .tls = [this] { return access_.tls(); },
             .is_draining =
                 [this] { return !engine_->admission().is_ready(); }}));
    return absl::OkStatus();
  }

  // Returns the signal that cut it short, or 0.
  int ValidateRepository() {
    std::atomic<bool> is_stopping = false;
    auto index = std::async(std::launch::async, [&] {
      return engine_->Index({.has_left = [&] { return is_stopping.load(); }});
    });
    const int signal = Await([&] {
      return index.wait_for(std::chrono::seconds(0)) ==
             std::future_status::ready;
    });
    is_stopping = signal != 0;
    for (const auto& [model, readiness] :
         index.get().value_or(std::vector<ModelState>())) {
      Log(readiness.ok() ? LogLevel::kInfo : LogLevel::kWarning,
          readiness.ok() ? "model_ready" : "model_not_ready",
          {{"model", model.name()},
           {"version", model.version()},
           {"error", std::string(readiness.message())}});
    }
    return signal;
  }

  void LogStart() const {
    const std::string devices = absl::StrJoin(
        engine_->devices(), ",",
        [](std::string* ids, const DeviceInfo& device) { *ids += device.id; });
    const std::string& repository = options_.store.repository;
    Log(LogLevel::kInfo, "serving",
        {{"grpc", grpc_->address().ToString()},
         {"http", http_->address().ToString()},
         {"metrics", metrics_->address().ToString()},
         {"store", repository.empty() ? options_.store.location : ""},
         {"repository", repository},
         {"devices", devices},
         {"version", ASSAY_VERSION},
         {"pid", getpid()}});
  }

  // A second signal cuts each wait short.
  void Drain(int signal) {
    Admission& admission = engine_->admission();
    const bool is_one_of_several = options_.drain_delay_seconds > 0;
    SetReady(false);
    if (!is_one_of_several) admission.Close();
    Log(LogLevel::kInfo, "stopping", {{"signal", sigabbrev_np(signal)}});
    if (is_one_of_several && AwaitSeconds(options_.drain_delay_seconds) == 0) {
      grpc_->SendClientsAway();
      // For calls that were already on their way.
      AwaitSeconds(1);
    }
    admission.Close();
    const Clock::time_point end = SecondsFromNow(options_.drain_seconds);
    Await([&] { return admission.calls() == 0 || Clock::now() >= end; });
    if (const int calls = admission.calls(); calls > 0)
      Log(LogLevel::kWarning, "cancelling", {{"calls", calls}});
  }

  void SetReady(bool is_ready) {
    engine_->admission().set_ready(is_ready);
    grpc_->SetReady(is_ready);
  }

  int Await(const std::function<bool()>& is_done) {
    return supervisor_.Await(*engine_, access_, is_done);
  }

  int AwaitSeconds(int seconds) {
    return Await(
        [end = SecondsFromNow(seconds)] { return Clock::now() >= end; });
  }

  const ServeOptions& options_;
  Supervisor supervisor_;
  Access access_;
  std::unique_ptr<Engine> engine_;
  std::unique_ptr<oip::Handlers> handlers_;
  std::unique_ptr<http::Server> metrics_;
  std::unique_ptr<GrpcServer> grpc_;
  std::unique_ptr<http::Server> http_;
};

}  // namespace

absl::Status Serve(const ServeOptions& options) {
  TuneProcess();
  RETURN_IF_ERROR(Server(options).Run());
  Log(LogLevel::kInfo, "stopped");
  return absl::OkStatus();
}

}  // namespace assay
