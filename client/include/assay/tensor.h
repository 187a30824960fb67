#ifndef ASSAY_TENSOR_H_
#define ASSAY_TENSOR_H_

#include <cstdint>
#include <string>
#include <vector>

namespace assay::client {

struct Tensor {
  std::string name;
  // As NumPy spells it: "float32", "int8", "bool"; also "string", "int4".
  std::string dtype;
  std::vector<int64_t> shape;
  // Row-major, little-endian and unpadded. A string is a 4-byte length, then
  // its bytes.
  std::string data;
};

}  // namespace assay::client

#endif  // ASSAY_TENSOR_H_
