#ifndef ASSAY_SERVER_PAGING_H_
#define ASSAY_SERVER_PAGING_H_

#include "absl/status/statusor.h"
#include "assay/v1/service.pb.h"
#include "server/store/model_store.h"

namespace assay {

// A token names the last version of its page, so that paging neither skips nor
// repeats a version while others come and go.
absl::StatusOr<v1::ListModelsResponse> ListPage(
    const ModelStore& store, const v1::ListModelsRequest& request);

}  // namespace assay

#endif  // ASSAY_SERVER_PAGING_H_
