#ifndef ASSAY_SERVER_STORE_LOCAL_STORE_H_
#define ASSAY_SERVER_STORE_LOCAL_STORE_H_

#include <memory>

#include "absl/status/statusor.h"
#include "server/store/model_store.h"

namespace assay {

// A store in the folder `root`, which is created if it is missing and which no
// one else can open meanwhile. Clears away what a crash left behind.
absl::StatusOr<std::unique_ptr<ModelStore>> OpenLocalStore(
    const Path& root, const Limits& limits = {});

}  // namespace assay

#endif  // ASSAY_SERVER_STORE_LOCAL_STORE_H_
