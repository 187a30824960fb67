#include "server/store/open_store.h"

#include "remote/s3_url.h"
#include "server/store/local_store.h"
#include "server/store/repository_store.h"
#include "server/store/s3_store.h"

namespace assay {

absl::StatusOr<std::unique_ptr<ModelStore>> OpenStore(
    const StoreOptions& options, const Limits& limits) {
  if (!options.repository.empty()) return OpenRepository(options);
  if (IsS3Url(options.location)) return OpenS3Store(options, limits);
  return OpenLocalStore(options.location, limits);
}

}  // namespace assay
