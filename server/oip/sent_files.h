#ifndef ASSAY_SERVER_OIP_SENT_FILES_H_
#define ASSAY_SERVER_OIP_SENT_FILES_H_

#include <string>

#include "absl/status/status.h"
#include "inference/inference.pb.h"
#include "server/engine.h"

namespace assay::oip {

// Uploads what a load request has in parameters named "file:VERSION/PATH", as
// the next versions of `name`.
absl::Status UploadSentFiles(
    Engine& engine, const std::string& name,
    const inference::RepositoryModelLoadRequest& request, const Caller& caller);

}  // namespace assay::oip

#endif  // ASSAY_SERVER_OIP_SENT_FILES_H_
