#ifndef ASSAY_VALIDATOR_FORMATS_TFLITE_OPERATORS_COPIED_TYPES_H_
#define ASSAY_VALIDATOR_FORMATS_TFLITE_OPERATORS_COPIED_TYPES_H_

// The element types that several of LiteRT's copying kernels take.

#include "validator/ir/data_type.h"

namespace assay::tflite {

inline constexpr TypeSet kBasicTypes =
    kEightBitTypes | kIndexTypes | TypeSet{DataType::kFloat32};
inline constexpr TypeSet kBasicOrInt16Types =
    kBasicTypes | TypeSet{DataType::kInt16};
inline constexpr TypeSet kCommonTypes =
    kBasicOrInt16Types |
    TypeSet{DataType::kBool, DataType::kFloat16, DataType::kBfloat16};
// Any type of 1, 2, 4 or 8 bytes, for kernels that go by the width alone.
inline constexpr TypeSet kWordTypes =
    kCommonTypes | TypeSet{DataType::kUint16,     DataType::kUint32,
                           DataType::kUint64,     DataType::kFloat8E4M3,
                           DataType::kFloat8E5M2, DataType::kFloat64,
                           DataType::kComplex64};
inline constexpr TypeSet kWordOrStringTypes =
    kWordTypes | TypeSet{DataType::kString};
inline constexpr TypeSet kWholeByteTypes =
    kWordTypes | TypeSet{DataType::kComplex128};

}  // namespace assay::tflite

#endif  // ASSAY_VALIDATOR_FORMATS_TFLITE_OPERATORS_COPIED_TYPES_H_
