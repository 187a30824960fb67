#ifndef ASSAY_CLIENT_CLI_GATE_GATE_H_
#define ASSAY_CLIENT_CLI_GATE_GATE_H_

#include <optional>
#include <string>

#include "absl/status/status.h"
#include "assay/client.h"
#include "client/cli/gate/mlflow.h"
#include "registry/policy.h"
#include "validator/ir/limits.h"

namespace assay::cli {

// Has a server validate a registry's versions, and records the verdicts there.
struct Gate {
  // Does nothing if the version has this gate's verdict already. After a
  // failure it has none, and is tried again by the next sweep.
  absl::Status Judge(const ModelVersion& version) const;

  const Mlflow& mlflow;
  client::Client server;
  std::optional<Policy> policy;
  std::string alias;
  std::string secret;
  Limits limits;
};

}  // namespace assay::cli

#endif  // ASSAY_CLIENT_CLI_GATE_GATE_H_
