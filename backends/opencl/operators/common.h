#ifndef ASSAY_BACKENDS_OPENCL_OPERATORS_COMMON_H_
#define ASSAY_BACKENDS_OPENCL_OPERATORS_COMMON_H_

// What several operators need to check a node and to describe it to a kernel.

#include <cstdint>
#include <span>
#include <string>

#include "backends/opencl/kernels/parameters.h"
#include "backends/opencl/operators/operator.h"
#include "backends/reference/quantized_math.h"
#include "validator/ir/attributes/activation.h"
#include "validator/ir/attributes/sliding_window.h"

namespace assay::opencl {

// The types that a kernel's T stands for.
inline constexpr TypeSet kElementTypes =
    kEightBitTypes | TypeSet{DataType::kFloat32};

// The first input and the output have the same one of kElementTypes.
absl::Status SupportsElements(const NodeView& node);
// The activation is one that OutputRangeOf() can express.
absl::Status SupportsActivation(Activation activation);

// The options that kernels/common.cl asks for, with T as `type`.
std::string ElementDefines(DataType type);
// The program of `source` for the type of the node's output.
absl::StatusOr<cl_program> ProgramFor(const NodeView& node, const char* source,
                                      Device& device);

// Where a kernel finds input `index`. Uploads it if it is a constant.
absl::StatusOr<Place> PlaceInput(const NodeView& node, int index,
                                 Device& device);

constexpr int64_t VectorCount(int64_t elements) {
  return DivideRoundingUp(elements, kLanes);
}

inline FixedMultiplier ToFixed(reference::Multiplier multiplier) {
  return {multiplier.mantissa, multiplier.shift};
}

OutputRange OutputRangeOf(const Tensor& output,
                          Activation activation = Activation::kNone);

}  // namespace assay::opencl

#endif  // ASSAY_BACKENDS_OPENCL_OPERATORS_COMMON_H_
