#ifndef ASSAY_BACKENDS_RUNTIME_REQUEST_ROWS_H_
#define ASSAY_BACKENDS_RUNTIME_REQUEST_ROWS_H_

#include <cstdint>

#include "validator/request.h"

namespace assay {

// Rows of these have no fixed size in whole bytes.
inline constexpr TypeSet kUncutTypes =
    kPackedTypes | kMinifloatTypes | TypeSet{DataType::kString};

// 0 unless all inputs have that many, with exactly their bytes: a wrong length
// would shift data into other rows.
int64_t RowsOf(const Request& request);

}  // namespace assay

#endif  // ASSAY_BACKENDS_RUNTIME_REQUEST_ROWS_H_
