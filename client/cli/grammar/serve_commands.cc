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

}  // namespace

void AddServeCommands(Grammar& grammar) { AddServe(grammar); }

}  // namespace assay::cli
