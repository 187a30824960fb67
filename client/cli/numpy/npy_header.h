#ifndef ASSAY_CLIENT_CLI_NUMPY_NPY_HEADER_H_
#define ASSAY_CLIENT_CLI_NUMPY_NPY_HEADER_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace assay::cli {

// The start of a .npy file: a magic string, a version and a Python dict.
struct NpyHeader {
  // Byte order, kind and size, such as "<f4".
  std::string descr;
  bool fortran_order = false;
  std::vector<int64_t> shape;
};

// Takes the header off the front of `file`, which leaves the data.
absl::StatusOr<NpyHeader> ConsumeNpyHeader(std::string_view& file);

// In version 1 of the format, for data in row-major order.
std::string FormatNpyHeader(const std::string& descr,
                            const std::vector<int64_t>& shape);

}  // namespace assay::cli

#endif  // ASSAY_CLIENT_CLI_NUMPY_NPY_HEADER_H_
