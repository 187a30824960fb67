#ifndef ASSAY_CLIENT_CLI_COMMANDS_COMMON_H_
#define ASSAY_CLIENT_CLI_COMMANDS_COMMON_H_

#include <memory>
#include <span>

#include "absl/status/statusor.h"
#include "assay/client.h"
#include "client/cli/commands/flags.h"
#include "client/cli/engine/engine.h"

namespace assay::cli {

// A client of `common.server`.
client::Client Connect(const CommonFlags& common);

std::unique_ptr<Engine> MakeEngine(const CommonFlags& common);

absl::StatusOr<client::RunRequest> ReadRequest(const RequestFlags& flags);

// A line for each backend that did work.
void PrintPlacement(std::span<const v1::Placement> placement);

}  // namespace assay::cli

#endif  // ASSAY_CLIENT_CLI_COMMANDS_COMMON_H_
