#include <algorithm>
#include <cstdint>

#include "backends/cpu/families.h"
#include "backends/cpu/tuned_kernel.h"
#include "validator/ir/attributes/indexing.h"

namespace assay::cpu {
namespace {

template <typename T>
absl::Status RunNonZero(KernelContext& context) {
  const bool row_per_axis = context.attrs<NonZeroAttributes>().row_per_axis;
  const Extents& dims = context.input(0).dims;
  const int64_t rank = std::max<int64_t>(std::ssize(dims), 1);
  const auto elements = context.input(0).elements<const T>();
  const int64_t count = std::ssize(elements) - std::ranges::count(elements, 0);
  RETURN_IF_ERROR(context.AllocateOutput(
      0, row_per_axis ? Extents{rank, count} : Extents{count, rank}));
  int64_t* positions = context.output().as<int64_t>();
  const int64_t step = row_per_axis ? 1 : rank;
  const int64_t axis_step = row_per_axis ? count : 1;
  // Zeros are written over, since a branch on a mask is hard to predict.
  for (int64_t i = 0, found = 0; found < count; ++i) {
    positions[found * step] = i;
    found += elements[i] != 0 ? 1 : 0;
  }
  for (int64_t axis = rank - 1; axis > 0; --axis) {
    for (int64_t found = 0; found < count; ++found) {
      int64_t* position = positions + found * step;
      position[axis * axis_step] = *position % dims[axis];
      *position /= dims[axis];
    }
  }
  return absl::OkStatus();
}

absl::Status SupportsNonZero(const NodeView& node) {
  constexpr TypeSet kTypes =
      kIndexTypes | TypeSet{DataType::kBool, DataType::kFloat32};
  return kTypes.contains(node.input(0).dtype)
             ? absl::OkStatus()
             : Decline("it takes only bool, float32, int32 and int64");
}

std::unique_ptr<Kernel> CompileNonZero(const NodeView& node,
                                       Target /*target*/) {
  const DataType type = node.input(0).dtype;
  return MakePlainKernel(type == DataType::kBool      ? RunNonZero<uint8_t>
                         : type == DataType::kFloat32 ? RunNonZero<float>
                         : type == DataType::kInt32   ? RunNonZero<int32_t>
                                                      : RunNonZero<int64_t>);
}

}  // namespace

const KernelEntry kNonZeroKernel = {OpKind::kNonZero, SupportsNonZero,
                                    CompileNonZero};

}  // namespace assay::cpu
