#include "backends/runtime/request_rows.h"

#include <algorithm>
#include <utility>

namespace assay {

int64_t RowsOf(const Request& request) {
  if (!request.signature.empty() || request.inputs.empty()) return 0;
  for (const TensorData& input : request.inputs) {
    if (input.dims.empty() || kUncutTypes.contains(input.dtype) ||
        std::ranges::min(input.dims) < 1 ||
        input.dims[0] != request.inputs[0].dims[0] ||
        std::cmp_not_equal(input.bytes.size(),
                           ByteSize(input.dtype, Product(input.dims))))
      return 0;
  }
  return request.inputs[0].dims[0];
}

}  // namespace assay
