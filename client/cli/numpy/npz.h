#ifndef ASSAY_CLIENT_CLI_NUMPY_NPZ_H_
#define ASSAY_CLIENT_CLI_NUMPY_NPZ_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "assay/tensor.h"
#include "validator/ir/limits.h"

namespace assay::cli {

// Its arrays, in order, within Limits::max_request_bytes. Those that NumPy
// named itself ("arr_0") have no name. An error's message calls the file "it".
absl::StatusOr<std::vector<client::Tensor>> ParseNpz(std::string_view file,
                                                     const Limits& limits);

// Uncompressed, as "output_0", "output_1" and so on. See WidenForNumpy().
absl::StatusOr<std::string> FormatNpz(std::vector<client::Tensor> tensors);

}  // namespace assay::cli

#endif  // ASSAY_CLIENT_CLI_NUMPY_NPZ_H_
