#include <string>

#include "absl/status/status.h"
#include "client/cli/grammar/grammar.h"
#include "server/serve.h"

namespace assay::cli {
namespace {

constexpr int kDaySeconds = 86'400;

void AddAccess(CLI::App& command, ServeOptions& flags) {
  const auto add_file = [&](const char* name, std::string& path,
                            const char* help) {
    return command.add_option(name, path, help)
        ->type_name("FILE")
        ->group("Access");
  };
  AccessOptions& access = flags.access;
  CLI::Option* certificate =
      add_file("--tls-cert", access.certificate,
               "Serve gRPC and HTTP over TLS, with this chain in PEM");
  certificate->needs(
      add_file("--tls-key", access.private_key, "Its private key")
          ->needs(certificate));
  add_file("--tls-client-ca", access.client_authorities,
           "Require client certificates that these have signed")
      ->needs(certificate);
  add_file("--tokens", access.tokens,
           "Require bearer tokens; lines of NAME SCOPES TOKEN");
  command
      .add_flag("--allow-unauthenticated", flags.allow_unauthenticated,
                "Listen beyond loopback without either")
      ->group("Access");
  command
      .add_flag("--allow-shared-memory", flags.allow_shared_memory,
                "Let clients name any of this user's shared memory")
      ->group("Access");
  command
      .add_flag_callback(
          "--no-sandbox", [&flags] { flags.sandbox.is_on = false; },
          "Do not confine workers")
      ->group("Access");
  command
      .add_option("--sandbox-allow", flags.sandbox.allowed,
                  "Let OpenCL drivers use this too; repeatable")
      ->type_name("PATH")
      ->default_str("")
      ->group("Access");
}

void AddTimes(CLI::App& command, ServeOptions& flags) {
  const auto add = [&](const char* name, int& seconds, const char* help) {
    command.add_option(name, seconds, help)
        ->type_name("N")
        ->group("Replicas")
        ->check(CLI::Range(0, kDaySeconds).description(""));
  };
  add("--drain-delay-seconds", flags.drain_delay_seconds,
      "After SIGTERM, take calls this much longer, while not ready");
  add("--drain-seconds", flags.drain_seconds,
      "Then let calls finish for this long");
  add("--connection-seconds", flags.connection_seconds,
      "Have gRPC clients reconnect at this age; 0 is never");
}

void AddServe(Grammar& grammar) {
  auto& flags = grammar.Keep<ServeOptions>();
  CLI::App& command =
      grammar.AddCommand("serve", "Serve models over gRPC and HTTP",
                         "  assay serve\n"
                         "  assay serve --model-repository /srv/triton-models\n"
                         "  assay serve --store /srv/models --grpc "
                         "0.0.0.0:8001 --tokens tokens.txt",
                         [&]() -> Outcome {
                           flags.limits = grammar.common().limits;
                           const absl::Status stopped = Serve(flags);
                           if (!stopped.ok()) return AsFailure(stopped);
                           return ExitStatus::kSuccess;
                         });
  command.option_defaults()->always_capture_default();
  command
      .add_option("--store", flags.store.location,
                  "Where models are kept: a folder, or s3://BUCKET/PREFIX")
      ->type_name("DIR");
  command
      .add_option("--model-repository", flags.store.repository,
                  "Serve this folder or file, read-only, in place of a store")
      ->type_name("PATH")
      ->excludes("--store");
  command
      .add_option("--model-name", flags.store.model_name,
                  "The name of a repository that is one model")
      ->type_name("NAME")
      ->needs("--model-repository");
  command
      .add_option("--policy", flags.policy,
                  "What models must meet, beyond being valid")
      ->type_name("FILE");
  command.add_option("--grpc", flags.grpc, "gRPC; port 0 picks a free one")
      ->type_name("ADDR");
  command.add_option("--http", flags.http, "HTTP")->type_name("ADDR");
  command
      .add_option("--metrics", flags.metrics,
                  "Prometheus metrics and probes, in plain text")
      ->type_name("ADDR");
  AddFloat16(command);
  AddAccess(command, flags);
  AddTimes(command, flags);
  grammar.AddLimits(command, /*is_serving=*/true);
}

void AddGate(Grammar& grammar) {
  auto& flags = grammar.Keep<GateFlags>();
  CLI::App& command = grammar.AddCommand(
      "mlflow-gate",
      "Validate each new version in an MLflow registry, and tag it",
      "  assay mlflow-gate --mlflow http://127.0.0.1:5000 --secret-file "
      "secret.txt",
      [&] { return GateCommand(flags, grammar.common()); });
  command.add_option("--mlflow", flags.mlflow, "The MLflow server")
      ->required()
      ->type_name("URL");
  command
      .add_option("--secret-file", flags.secret_file,
                  "Holds the webhook's secret")
      ->required()
      ->type_name("FILE");
  command.add_option("--listen", flags.listen, "Takes webhooks, at any path")
      ->type_name("ADDR")
      ->capture_default_str();
  command
      .add_option("--alias", flags.alias,
                  "Goes to the highest version that passes")
      ->type_name("NAME")
      ->capture_default_str();
  command
      .add_option("--policy", flags.policy,
                  "What models must meet, beyond the server's policy")
      ->type_name("FILE");
  command
      .add_option("--sweep-seconds", flags.sweep_seconds,
                  "Between searches for versions without a verdict")
      ->type_name("N")
      ->capture_default_str()
      ->check(CLI::Range(1, kDaySeconds).description(""));
  command.add_flag("--once", flags.once, "Only sweep, and exit");
  grammar.AddNeededServer(command);
}

}  // namespace

void AddServeCommands(Grammar& grammar) {
  AddServe(grammar);
  AddGate(grammar);
}

}  // namespace assay::cli
