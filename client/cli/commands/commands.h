#ifndef ASSAY_CLIENT_CLI_COMMANDS_COMMANDS_H_
#define ASSAY_CLIENT_CLI_COMMANDS_COMMANDS_H_

#include <string>

#include "absl/status/statusor.h"
#include "client/cli/commands/flags.h"

namespace assay::cli {

// A command prints its results. It leaves an error that ends it to Conclude().
using Outcome = absl::StatusOr<ExitStatus>;

Outcome ValidateCommand(const ValidateFlags& flags, const CommonFlags& common);
Outcome RunCommand(const RunFlags& flags, const CommonFlags& common);
Outcome BenchCommand(const BenchFlags& flags, const CommonFlags& common);
Outcome BatchCommand(const BatchFlags& flags, const CommonFlags& common);
Outcome DiffCommand(const DiffFlags& flags, const CommonFlags& common);
Outcome GateCommand(const GateFlags& flags, const CommonFlags& common);
Outcome PushCommand(const PushFlags& flags, const CommonFlags& common);
Outcome ListCommand(const ModelsFlags& flags, const CommonFlags& common);
Outcome ShowCommand(const ModelsFlags& flags, const CommonFlags& common);
Outcome DeleteCommand(const ModelsFlags& flags, const CommonFlags& common);
Outcome DevicesCommand(const CommonFlags& common);
// For all OpenCL devices if `device_id` is empty.
Outcome TuneCommand(const std::string& device_id);
Outcome ExplainCommand(const ExplainFlags& flags, const CommonFlags& common);

// Prints the error, if there is one.
ExitStatus Conclude(const Outcome& outcome, const CommonFlags& common);

}  // namespace assay::cli

#endif  // ASSAY_CLIENT_CLI_COMMANDS_COMMANDS_H_
