#ifndef ASSAY_VALIDATOR_IR_REACH_H_
#define ASSAY_VALIDATOR_IR_REACH_H_

#include <algorithm>
#include <cstdint>
#include <span>

#include "base/saturating.h"
#include "validator/ir/dim.h"

namespace assay {

// The product of the known extents above 1, which is what a size limit applies
// to: an extent of 0 does not excuse the others, as strides are computed from
// them.
inline int64_t Reach(std::span<const Dim> dims) {
  int64_t reach = 1;
  for (const Dim& dim : dims)
    reach = SaturatingMul(reach, std::max<int64_t>(dim.value_or(1), 1));
  return reach;
}

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_REACH_H_
