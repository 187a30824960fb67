#ifndef ASSAY_CLIENT_CLI_ENGINE_REMOTE_H_
#define ASSAY_CLIENT_CLI_ENGINE_REMOTE_H_

#include <string>

#include "absl/status/statusor.h"
#include "assay/client.h"

namespace assay::cli {

// Takes "NAME[:VERSION]". Version 0 stands for none.
absl::StatusOr<v1::ModelRef> ParseModelRef(const std::string& text);

// gRPC's own words for a failed connection do not always name the server.
absl::Status NameServer(const absl::Status& status, const std::string& address);

}  // namespace assay::cli

#endif  // ASSAY_CLIENT_CLI_ENGINE_REMOTE_H_
