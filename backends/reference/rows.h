#ifndef ASSAY_BACKENDS_REFERENCE_ROWS_H_
#define ASSAY_BACKENDS_REFERENCE_ROWS_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "absl/status/status.h"
#include "backends/kernel.h"

namespace assay::reference {

// Calls `compute(input row, output row)`, as spans, for each row along the last
// axis. Input and output have one shape.
template <typename In, typename Out = In, typename Compute>
absl::Status ForEachRow(const Operands& operands, const Compute& compute) {
  const auto input = operands.input(0).elements<const In>();
  const auto output = operands.output().elements<Out>();
  const size_t size = operands.output().dims.back();
  for (size_t start = 0; start < input.size(); start += size)
    compute(input.subspan(start, size), output.subspan(start, size));
  return absl::OkStatus();
}

template <typename T>
T SaturateTo(int64_t value) {
  return static_cast<T>(std::clamp<int64_t>(
      value, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
}

}  // namespace assay::reference

#endif  // ASSAY_BACKENDS_REFERENCE_ROWS_H_
