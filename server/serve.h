#ifndef ASSAY_SERVER_SERVE_H_
#define ASSAY_SERVER_SERVE_H_

#include <string>

#include "absl/status/status.h"
#include "backends/pool/launcher.h"
#include "server/access/access.h"
#include "server/store/open_store.h"
#include "validator/ir/limits.h"

namespace assay {

struct ServeOptions {
  StoreOptions store;
  // Each is HOST:PORT. Port 0 picks a free one.
  std::string grpc = "127.0.0.1:8001";
  std::string http = "127.0.0.1:8000";
  std::string metrics = "127.0.0.1:8002";
  Limits limits;
  AccessOptions access;
  // The store and the files of `access` are hidden without being listed.
  SandboxOptions sandbox;
  // A path, or empty.
  std::string policy;
  bool allow_shared_memory = false;
  // Lets gRPC and HTTP listen beyond loopback without tokens or client
  // certificates.
  bool allow_unauthenticated = false;
  // As for GrpcServer::Start().
  int connection_seconds = 0;
  // After a signal: how long new calls are still taken, and then how long calls
  // have to finish. Together within the 30 s that Kubernetes allows.
  int drain_delay_seconds = 0;
  int drain_seconds = 25;
};

// Serves until SIGTERM or SIGINT, and logs to stderr. An error means that the
// server could not start. Call it before the process has other threads, from an
// executable that runs WorkerMain() for the argument kWorkerCommand.
absl::Status Serve(const ServeOptions& options);

}  // namespace assay

#endif  // ASSAY_SERVER_SERVE_H_
