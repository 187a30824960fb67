#ifndef ASSAY_BACKENDS_REFERENCE_STORE_NUMBER_H_
#define ASSAY_BACKENDS_REFERENCE_STORE_NUMBER_H_

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "backends/reference/wide_values.h"

namespace assay::reference {

// The tensor is bool, or one of kFloatTypes or kIntegerTypes. An integer is the
// value without its fraction, held within the type's range, and 0 for NaN.
inline void StoreNumber(const TensorView& tensor, int64_t index, double value) {
  if (kFloatTypes.contains(tensor.dtype)) return Store(tensor, index, value);
  if (tensor.dtype == DataType::kBool)
    return StoreInteger(tensor, index, value != 0 ? 1 : 0);
  if (std::isnan(value)) return StoreInteger(tensor, index, 0);
  if (tensor.dtype == DataType::kUint64) {
    tensor.as<uint64_t>()[index] =
        value >= 0x1p64 ? UINT64_MAX
                        : static_cast<uint64_t>(std::max(value, 0.0));
    return;
  }
  const int64_t whole = value >= 0x1p63
                            ? INT64_MAX
                            : static_cast<int64_t>(std::max(value, -0x1p63));
  const IntegerRange range = RangeOf(tensor.dtype);
  StoreInteger(tensor, index, std::clamp(whole, range.min, range.max));
}

}  // namespace assay::reference

#endif  // ASSAY_BACKENDS_REFERENCE_STORE_NUMBER_H_
