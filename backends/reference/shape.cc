#include "validator/ir/attributes/shape.h"

#include <algorithm>

#include "backends/reference/copy.h"
#include "backends/reference/families.h"
#include "backends/reference/wide_values.h"
#include "validator/ir/elements.h"

namespace assay::reference {
namespace {

absl::Status RunShape(KernelContext& context) {
  const TensorView& input = context.input(0);
  for (int axis = 0; axis < input.rank(); ++axis) {
    StoreInteger(context.output(), axis, input.dims[axis]);
  }
  return absl::OkStatus();
}

absl::Status RunRank(KernelContext& context) {
  StoreInteger(context.output(), 0, context.input(0).rank());
  return absl::OkStatus();
}

absl::Status RunBroadcastShapes(KernelContext& context) {
  const int64_t rank = context.output().count();
  const auto extent = [rank](const TensorView& shape, int64_t axis) {
    const int64_t index = axis - (rank - shape.count());
    return index < 0 ? 1 : LoadInteger(shape.dtype, shape.data, index);
  };
  for (int64_t axis = 0; axis < rank; ++axis) {
    const int64_t a = extent(context.input(0), axis);
    const int64_t b = extent(context.input(1), axis);
    if (a != b && a != 1 && b != 1) {
      return DataError("extents %d and %d do not broadcast", a, b);
    }
    StoreInteger(context.output(), axis, a == 1 ? b : a);
  }
  return absl::OkStatus();
}

absl::Status RunFill(KernelContext& context) {
  FillWith(context.input(1), context.output());
  return absl::OkStatus();
}

absl::Status RunZerosLike(KernelContext& context) {
  const TensorView& output = context.output();
  std::fill_n(output.data, output.byte_size(), std::byte{0});
  return absl::OkStatus();
}

// Each element is the one before it plus the step, which decides how floats
// round.
absl::Status RunRange(KernelContext& context) {
  const TensorView& start = context.input(0);
  const TensorView& step = context.input(2);
  const TensorView& output = context.output();
  if (output.dtype == DataType::kFloat32) {
    float value = *start.as<const float>();
    for (float& element : output.elements<float>()) {
      element = value;
      value += *step.as<const float>();
    }
    return absl::OkStatus();
  }
  // Unsigned, as the value after the last may overflow.
  uint64_t value = LoadInteger(start.dtype, start.data, 0);
  const uint64_t increment = LoadInteger(step.dtype, step.data, 0);
  for (int64_t i = 0, count = output.count(); i < count; ++i) {
    StoreInteger(output, i, static_cast<int64_t>(value));
    value += increment;
  }
  return absl::OkStatus();
}

absl::Status RunOneHot(KernelContext& context) {
  const TensorView& indices = context.input(0);
  const TensorView& output = context.output();
  const int axis =
      (context.attrs<OneHotAttributes>().axis + output.rank()) % output.rank();
  const int64_t depth = output.dims[axis];
  const int64_t inner = Product(std::span(output.dims).subspan(axis + 1));
  FillWith(context.input(3), output);
  for (int64_t i = 0, count = indices.count(); i < count; ++i) {
    const int64_t hot = LoadInteger(indices.dtype, indices.data, i);
    if (hot < 0 || hot >= depth) continue;
    CopyRun(context.input(2), 0, output,
            (i / inner * depth + hot) * inner + i % inner, 1);
  }
  return absl::OkStatus();
}

constexpr KernelEntry kKernels[] = {
    {OpKind::kShape, RunShape},
    {OpKind::kRank, RunRank},
    {OpKind::kBroadcastShapes, RunBroadcastShapes},
    {OpKind::kFill, RunFill},
    {OpKind::kZerosLike, RunZerosLike},
    {OpKind::kRange, RunRange},
    {OpKind::kOneHot, RunOneHot},
};

}  // namespace

std::span<const KernelEntry> ShapeKernels() { return kKernels; }

}  // namespace assay::reference
