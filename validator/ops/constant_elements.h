#ifndef ASSAY_VALIDATOR_OPS_CONSTANT_ELEMENTS_H_
#define ASSAY_VALIDATOR_OPS_CONSTANT_ELEMENTS_H_

#include <optional>

#include "validator/ir/elements.h"
#include "validator/ops/op_context.h"

namespace assay {

// Unset unless the constant is one whose elements inference tracks.
inline std::optional<Dims> ElementsOfConstant(const Tensor& constant) {
  const int64_t count = constant.shape.ElementCount().value();
  if (constant.sparsity || !kTrackedTypes.contains(constant.dtype) ||
      count > kMaxTrackedElements)
    return std::nullopt;
  Dims elements(count);
  for (int64_t i = 0; i < count; ++i)
    elements[i] = LoadInteger(constant.dtype, constant.data.data(), i);
  return elements;
}

}  // namespace assay

#endif  // ASSAY_VALIDATOR_OPS_CONSTANT_ELEMENTS_H_
