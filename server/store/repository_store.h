#ifndef ASSAY_SERVER_STORE_REPOSITORY_STORE_H_
#define ASSAY_SERVER_STORE_REPOSITORY_STORE_H_

#include <memory>

#include "absl/status/statusor.h"
#include "server/store/open_store.h"

namespace assay {

// Someone else's models, at `options.repository`, which it only reads.
absl::StatusOr<std::unique_ptr<ModelStore>> OpenRepository(
    const StoreOptions& options);

}  // namespace assay

#endif  // ASSAY_SERVER_STORE_REPOSITORY_STORE_H_
