#include "client/cli/grammar/grammar.h"
#include "server/serve.h"

namespace assay::cli {
namespace {

void AddServe(Grammar& grammar) {
  auto& flags = grammar.Keep<ServeOptions>();
  CLI::App& command = grammar.AddCommand(
      "serve", "Serve models over gRPC",
      "  assay serve\n"
      "  assay serve --store /srv/models --grpc 0.0.0.0:8001",
      [&]() -> Outcome {
        flags.limits = grammar.common().limits;
        const absl::Status stopped = Serve(flags);
        if (!stopped.ok()) return AsFailure(stopped);
        return ExitStatus::kSuccess;
      });
  command.option_defaults()->always_capture_default();
  command.add_option("--store", flags.store.location, "Where models are kept")
      ->type_name("DIR");
  command
      .add_option("--model-repository", flags.store.repository,
                  "Serve this folder or file, read-only, in place of a store")
      ->type_name("PATH")
      ->excludes("--store");
  command.add_option("--grpc", flags.grpc, "gRPC; port 0 picks a free one")
      ->type_name("ADDR");
  command.add_option("--http", flags.http, "HTTP")->type_name("ADDR");
  command.add_option("--metrics", flags.metrics, "Prometheus metrics")
      ->type_name("ADDR");
  AddFloat16(command);
  grammar.AddLimits(command, /*is_serving=*/true);
}

}  // namespace

void AddServeCommands(Grammar& grammar) { AddServe(grammar); }

}  // namespace assay::cli
