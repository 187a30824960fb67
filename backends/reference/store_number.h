#ifndef ASSAY_BACKENDS_REFERENCE_STORE_NUMBER_H_
#define ASSAY_BACKENDS_REFERENCE_STORE_NUMBER_H_

#include <cstdint>

#include "backends/reference/quantized_math.h"
#include "backends/reference/wide_values.h"

namespace assay::reference {

// A real number without its fraction, held within an integer type's range. NaN
// gives 0, and a uint64 comes as its bits.
inline int64_t TruncateTo(DataType type, double value) {
  if (type != DataType::kUint64 || !(value >= 0x1p63))
    return SaturateToRange(value, RangeOf(type));
  return static_cast<int64_t>(value < 0x1p64 ? static_cast<uint64_t>(value)
                                             : UINT64_MAX);
}

// The tensor is bool, or one of kFloatTypes or kIntegerTypes.
inline void StoreNumber(const TensorView& tensor, int64_t index, double value) {
  if (kFloatTypes.contains(tensor.dtype)) {
    Store(tensor, index, value);
  } else if (tensor.dtype == DataType::kBool) {
    Store(tensor, index, value != 0);
  } else {
    Store(tensor, index, TruncateTo(tensor.dtype, value));
  }
}

}  // namespace assay::reference

#endif  // ASSAY_BACKENDS_REFERENCE_STORE_NUMBER_H_
