#ifndef ASSAY_CLIENT_CLI_ENGINE_REMOTE_H_
#define ASSAY_CLIENT_CLI_ENGINE_REMOTE_H_

#include <string>

#include "absl/status/statusor.h"
#include "assay/client.h"

namespace assay::cli {

// Takes "NAME[:VERSION]". Version 0 stands for none.
absl::StatusOr<v1::ModelRef> ParseModelRef(const std::string& text);

// Whether `model` is a file, and not a stored "NAME[:VERSION]".
bool MeansFile(const std::string& model);

// For a server that was not reached or did not let us in, adds its address and
// the flags that may help. Leaves any other status as it is.
absl::Status ExplainNoAccess(const absl::Status& status,
                             const std::string& address,
                             const client::ConnectionOptions& connection);

}  // namespace assay::cli

#endif  // ASSAY_CLIENT_CLI_ENGINE_REMOTE_H_
