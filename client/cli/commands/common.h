#ifndef ASSAY_CLIENT_CLI_COMMANDS_COMMON_H_
#define ASSAY_CLIENT_CLI_COMMANDS_COMMON_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "assay/client.h"
#include "client/cli/commands/flags.h"
#include "client/cli/engine/engine.h"
#include "registry/policy.h"

namespace assay::cli {

// A client of `common.server`.
client::Client Connect(const CommonFlags& common);

std::unique_ptr<Engine> MakeEngine(const CommonFlags& common);

absl::StatusOr<client::RunRequest> ReadRequest(const RequestFlags& flags);

// Empty if `path` is. An error is a Failure().
absl::StatusOr<std::optional<Policy>> LoadPolicy(const std::string& path);

// The most that this process has had resident.
int64_t PeakMemoryBytes();

// A line for each backend that did work.
void PrintPlacement(std::span<const v1::Placement> placement);

}  // namespace assay::cli

#endif  // ASSAY_CLIENT_CLI_COMMANDS_COMMON_H_
