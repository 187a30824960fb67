#ifndef ASSAY_BACKENDS_OPENCL_OPERATORS_ELEMENTS_H_
#define ASSAY_BACKENDS_OPENCL_OPERATORS_ELEMENTS_H_

// What the operators without weights share: element types, and small constants.

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "backends/opencl/operators/common.h"

namespace assay::opencl {

// The types that a kernel's T can compute with. A bool is a uchar.
inline constexpr TypeSet kNumberTypes =
    kQuantizedTypes | kIndexTypes |
    TypeSet{DataType::kBool, DataType::kFloat32};

absl::Status SupportsType(const Tensor& tensor, TypeSet types);
// All operands that are present are float32.
absl::Status SupportsOnlyFloats(const NodeView& node);
// Its elements can be moved as integers of their size.
absl::Status SupportsMoving(const Tensor& tensor);
// The program of `source` with such an integer as T, for the node's output.
absl::StatusOr<cl_program> MovingProgramFor(const NodeView& node,
                                            const char* source, Device& device);
// `type` is a signed integer type, uint8 or bool.
IntegerType IntegerTypeOf(DataType type);

// The kernels for one value of an attribute. Null where there is none.
template <typename Function>
struct KernelRow {
  Function function;
  const char* of_floats;
  const char* of_integers = nullptr;
  // Of integers with scales.
  const char* of_steps = nullptr;
};
template <typename Function, size_t kRows>
const char* FindKernel(const KernelRow<Function> (&table)[kRows],
                       Function function, DataType type, bool scaled) {
  for (const KernelRow<Function>& row : table) {
    if (row.function != function) continue;
    if (type == DataType::kFloat32) return row.of_floats;
    return scaled ? row.of_steps : row.of_integers;
  }
  return nullptr;
}
// Declines if FindKernel() found none for the node's first input.
absl::Status SupportsKernel(const char* kernel, const NodeView& node);

// Of each of the node's first `count` inputs. An absent one has no buffer, nor
// has one that only gives geometry.
absl::StatusOr<std::vector<Place>> PlaceInputs(const NodeView& node, int count,
                                               Device& device);
// One element of `type`, which holds `value` exactly.
absl::StatusOr<Constant> UploadScalar(DataType type, double value,
                                      const Device& device);

// A table for one set of shapes is made before a run's memory is counted.
absl::Status CheckTableSize(int64_t bytes);

// Fails each run with `fault`, which lies in the node's constants.
Planner Failing(absl::Status fault);

}  // namespace assay::opencl

#endif  // ASSAY_BACKENDS_OPENCL_OPERATORS_ELEMENTS_H_
