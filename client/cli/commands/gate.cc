#include "client/cli/gate/gate.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <functional>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "base/files.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "client/cli/commands/commands.h"
#include "client/cli/commands/common.h"
#include "client/cli/gate/inbox.h"
#include "server/http/transport/server.h"
#include "server/log.h"

namespace assay::cli {
namespace {

std::atomic<bool> is_stopping = false;

absl::StatusOr<std::string> ReadSecret(const std::string& path) {
  const absl::StatusOr<std::string> text = ReadFile(path);
  RETURN_IF_ERROR(OrFailure(text.status()));
  std::string secret(
      absl::StripAsciiWhitespace(absl::StripPrefix(*text, "\xEF\xBB\xBF")));
  if (!secret.empty() && ToUtf8(secret) == secret &&
      !absl::StrContains(secret, '\0'))
    return secret;
  return Failure(
      "the file of --secret-file must hold the secret, as text in UTF-8");
}

class GateLoop {
 public:
  GateLoop(const Gate& gate, Inbox& inbox) : gate_(gate), inbox_(inbox) {}

  // Whether every version now has its verdict.
  bool Sweep() {
    bool is_complete = true;
    const absl::Status status =
        gate_.mlflow.ForEachVersion([&](const ModelVersion& version) {
          is_complete = Succeeded({version.name, version.version},
                                  gate_.Judge(version)) &&
                        is_complete;
          // A new version need not wait for all the old ones.
          ServeInbox(Clock::now());
          return is_stopping ? absl::CancelledError("the gate is stopping")
                             : absl::OkStatus();
        });
    Log(status.ok() ? LogLevel::kInfo : LogLevel::kWarning,
        status.ok() ? "swept" : "sweep_failed",
        {{"error", std::string(status.message())}});
    return is_complete && status.ok();
  }

  void ServeInbox(Clock::time_point end) {
    constexpr std::chrono::milliseconds kTick(100);
    while (!is_stopping) {
      const std::optional<Inbox::Item> item =
          inbox_.Take(std::min(end, Clock::now() + kTick));
      if (!item && Clock::now() >= end) return;
      if (!item) continue;
      // All but the name and the number come from the server itself.
      const absl::StatusOr<ModelVersion> version =
          gate_.mlflow.GetVersion(item->first, item->second);
      Succeeded(*item, version.ok() ? gate_.Judge(*version) : version.status());
    }
  }

 private:
  static bool Succeeded(const Inbox::Item& item, const absl::Status& status) {
    if (!status.ok()) {
      Log(LogLevel::kWarning, "version_not_judged",
          {{"model", item.first},
           {"version", item.second},
           {"error", std::string(status.message())}});
    }
    return status.ok();
  }

  const Gate& gate_;
  Inbox& inbox_;
};

}  // namespace

Outcome GateCommand(const GateFlags& flags, const CommonFlags& common) {
  if (!flags.mlflow.starts_with("http://") &&
      !flags.mlflow.starts_with("https://"))
    return Failure("--mlflow takes a URL that starts with http:// or https://");
  const Mlflow mlflow(flags.mlflow, [] { return is_stopping.load(); });
  Gate gate = {.mlflow = mlflow,
               .server = Connect(common),
               .alias = flags.alias,
               .limits = common.limits};
  ASSIGN_OR_RETURN(gate.policy, LoadPolicy(flags.policy));
  ASSIGN_OR_RETURN(gate.secret, ReadSecret(flags.secret_file));
  Inbox inbox(gate.secret);
  GateLoop loop(gate, inbox);
  if (flags.once)
    return loop.Sweep() ? ExitStatus::kSuccess : ExitStatus::kFailure;

  const absl::StatusOr<Address> address =
      Address::Parse("--listen", flags.listen);
  RETURN_IF_ERROR(OrFailure(address.status()));
  const auto listener = http::Server::Start(
      *address, {.handler = std::bind_front(&Inbox::Answer, &inbox),
                 .limits = {.max_upload_seconds = 30, .max_connections = 64}});
  RETURN_IF_ERROR(OrFailure(listener.status()));
  for (const int signal : {SIGTERM, SIGINT})
    std::signal(signal, [](int) { is_stopping = true; });
  Log(LogLevel::kInfo, "gating",
      {{"listen", (*listener)->address().ToString()},
       {"server", common.server}});
  while (!is_stopping) {
    loop.Sweep();
    loop.ServeInbox(SecondsFromNow(flags.sweep_seconds));
  }
  return ExitStatus::kSuccess;
}

}  // namespace assay::cli
