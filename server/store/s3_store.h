#ifndef ASSAY_SERVER_STORE_S3_STORE_H_
#define ASSAY_SERVER_STORE_S3_STORE_H_

#include <memory>

#include "absl/status/statusor.h"
#include "server/store/open_store.h"

namespace assay {

// A store at the s3:// URL `options.location`, which any number of servers may
// share. What one changes, the others see within about a second.
absl::StatusOr<std::unique_ptr<ModelStore>> OpenS3Store(
    const StoreOptions& options, const Limits& limits);

}  // namespace assay

#endif  // ASSAY_SERVER_STORE_S3_STORE_H_
