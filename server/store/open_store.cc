#include "server/store/open_store.h"

#include "server/store/local_store.h"

namespace assay {

absl::StatusOr<std::unique_ptr<ModelStore>> OpenStore(
    const StoreOptions& options, const Limits& /*limits*/) {
  return OpenLocalStore(options.location);
}

}  // namespace assay
