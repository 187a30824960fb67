#ifndef ASSAY_CLIENT_CLI_NUMPY_NPY_H_
#define ASSAY_CLIENT_CLI_NUMPY_NPY_H_

#include <cstdint>
#include <ostream>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "assay/tensor.h"
#include "client/cli/numpy/npy_header.h"

namespace assay::cli {

// Takes any byte order and either memory order. Byte and Unicode strings both
// become "string", the latter as UTF-8. An error's message calls the file "it".
absl::StatusOr<client::Tensor> ParseNpy(std::string_view file);

// The same, for data that comes apart from its header.
absl::StatusOr<client::Tensor> ParseNpy(const NpyHeader& header,
                                        std::string data);

// Whether `size` bytes are what follows such a header.
absl::Status CheckNpySize(const NpyHeader& header, int64_t size);

// In a type that NumPy has, without loss: bfloat16 and minifloats as float32,
// and integers of under 8 bits as int8 or uint8. Fails if there is none.
absl::StatusOr<client::Tensor> WidenForNumpy(client::Tensor tensor);

// `tensor` is one that WidenForNumpy() returned.
absl::Status WriteNpy(const client::Tensor& tensor, std::ostream& file);

}  // namespace assay::cli

#endif  // ASSAY_CLIENT_CLI_NUMPY_NPY_H_
