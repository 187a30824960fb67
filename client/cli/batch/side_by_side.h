#ifndef ASSAY_CLIENT_CLI_BATCH_SIDE_BY_SIDE_H_
#define ASSAY_CLIENT_CLI_BATCH_SIDE_BY_SIDE_H_

#include <functional>

#include "absl/status/status.h"
#include "client/cli/batch/folder.h"

namespace assay::cli {

// Has `threads` threads call `work` with each name that `list` visits, of which
// few are held at a time. The first failure of either ends both.
absl::Status RunSideBySide(
    int threads,
    const std::function<absl::Status(const Folder::Visitor&)>& list,
    const Folder::Visitor& work);

}  // namespace assay::cli

#endif  // ASSAY_CLIENT_CLI_BATCH_SIDE_BY_SIDE_H_
