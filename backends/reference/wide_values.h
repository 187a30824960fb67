#ifndef ASSAY_BACKENDS_REFERENCE_WIDE_VALUES_H_
#define ASSAY_BACKENDS_REFERENCE_WIDE_VALUES_H_

// Lets one loop serve many element types, by computing in int64_t, float or
// double.

#include <cstdint>
#include <type_traits>

#include "backends/tensor_view.h"
#include "validator/ir/elements.h"

namespace assay::reference {

// The tensor is bool or holds integers, which wrap. Store packed elements in
// ascending order.
void StoreInteger(const TensorView& tensor, int64_t index, int64_t value);
// The tensor is one of kFloatTypes.
void StoreReal(const TensorView& tensor, int64_t index, double value);

template <typename Wide>
Wide Load(const TensorView& tensor, int64_t index) {
  if constexpr (std::is_integral_v<Wide>) {
    return LoadInteger(tensor.dtype, tensor.data, index);
  } else if (tensor.dtype == DataType::kFloat32) {
    return tensor.as<const float>()[index];
  } else {
    return static_cast<Wide>(LoadNumber(tensor.dtype, tensor.data, index));
  }
}

template <typename Wide>
void Store(const TensorView& tensor, int64_t index, Wide value) {
  if constexpr (std::is_integral_v<Wide>) {
    StoreInteger(tensor, index, value);
  } else if (tensor.dtype == DataType::kFloat32) {
    tensor.as<float>()[index] = static_cast<float>(value);
  } else {
    StoreReal(tensor, index, value);
  }
}

// Calls `body.operator()<Wide>()` with the type that `type` is computed in.
template <typename Body>
void Widen(DataType type, const Body& body) {
  if (type == DataType::kFloat64) {
    body.template operator()<double>();
  } else if (kFloatTypes.contains(type)) {
    body.template operator()<float>();
  } else {
    body.template operator()<int64_t>();
  }
}

// As Widen(), but with uint64_t for uint64. For functions that order or divide.
template <typename Body>
void WidenInOrder(DataType type, const Body& body) {
  if (type == DataType::kUint64) {
    body.template operator()<uint64_t>();
  } else {
    Widen(type, body);
  }
}

// Sets each element of `output` to `function` of the same element of `input`.
template <typename Wide, typename Function>
void MapElements(const TensorView& input, const TensorView& output,
                 const Function& function) {
  const int64_t count = input.count();
  for (int64_t i = 0; i < count; ++i)
    Store(output, i, function(Load<Wide>(input, i)));
}

// Integers wrap.
template <typename Wide>
Wide Plus(Wide a, Wide b) {
  if constexpr (std::is_integral_v<Wide>) {
    return static_cast<uint64_t>(a) + static_cast<uint64_t>(b);
  } else {
    return a + b;
  }
}

template <typename Wide>
Wide Times(Wide a, Wide b) {
  if constexpr (std::is_integral_v<Wide>) {
    return static_cast<uint64_t>(a) * static_cast<uint64_t>(b);
  } else {
    return a * b;
  }
}

template <typename Wide>
Wide Negated(Wide a) {
  return Times<Wide>(a, -1);
}

}  // namespace assay::reference

#endif  // ASSAY_BACKENDS_REFERENCE_WIDE_VALUES_H_
