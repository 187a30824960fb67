#ifndef ASSAY_BACKENDS_CPU_LINES_H_
#define ASSAY_BACKENDS_CPU_LINES_H_

#include <cstdint>
#include <span>

#include "backends/cpu/simd/statistics.h"
#include "validator/ir/movement_geometry.h"

namespace assay::cpu {

// A tensor as lines along `axis`, which may count from the back. With
// `to_last`, a line spans the later axes too.
inline LineBlock LinesAlong(std::span<const int64_t> dims, int64_t axis,
                            bool to_last = false) {
  const int first = AxisFromFront(axis, std::ssize(dims));
  const int64_t rest = Product(dims.subspan(first + 1));
  return {Product(dims.first(first)), dims[first] * (to_last ? rest : 1),
          to_last ? 1 : rest};
}

}  // namespace assay::cpu

#endif  // ASSAY_BACKENDS_CPU_LINES_H_
