#include "client/cli/commands/common.h"

#include <fstream>

#include "absl/strings/str_format.h"
#include "backends/thread_pool.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "client/cli/commands/commands.h"
#include "client/cli/engine/remote.h"
#include "client/cli/io/files.h"
#include "registry/policy_file.h"

namespace assay::cli {

client::Client Connect(const CommonFlags& common) {
  return {common.server, common.connection};
}

std::unique_ptr<Engine> MakeEngine(const CommonFlags& common) {
  if (!common.server.empty()) return MakeRemoteEngine(Connect(common));
  return MakeLocalEngine(
      common.limits, common.threads > 0 ? common.threads : AvailableCores());
}

absl::StatusOr<client::RunRequest> ReadRequest(const RequestFlags& flags) {
  client::RunRequest request{.backend = flags.backend,
                             .signature = ToUtf8(flags.signature)};
  ASSIGN_OR_RETURN(request.inputs, ReadInputs(flags.inputs));
  return request;
}

absl::StatusOr<std::optional<Policy>> LoadPolicy(const std::string& path) {
  absl::StatusOr<std::optional<Policy>> policy = ReadPolicyIfAny(path);
  RETURN_IF_ERROR(OrFailure(policy.status()));
  return policy;
}

// getrusage() would count the memory of the process that started this one.
int64_t PeakMemoryBytes() {
  std::ifstream status("/proc/self/status");
  int64_t kibibytes = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:") status >> kibibytes;
  }
  return kibibytes << 10;
}

void PrintPlacement(std::span<const v1::Placement> placement) {
  for (const v1::Placement& work : placement) {
    Print(absl::StrFormat("%s ran %s, %s\n", work.backend(),
                          CountOf(work.operations(), "operation"),
                          CountOf(work.macs(), "multiply-add")));
  }
}

ExitStatus Conclude(const Outcome& outcome, const CommonFlags& common) {
  if (!outcome.ok()) {
    return PrintError(
        ExplainNoAccess(outcome.status(), common.server, common.connection),
        common.format);
  }
  if (std::ferror(stdout) != 0) {
    return PrintError(Failure("cannot write to standard output"),
                      common.format);
  }
  return *outcome;
}

}  // namespace assay::cli
