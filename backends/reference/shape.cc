#include "validator/ir/attributes/shape.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "backends/reference/copy.h"
#include "backends/reference/families.h"
#include "backends/reference/moves.h"
#include "backends/reference/wide_values.h"
#include "validator/ir/elements.h"

namespace assay::reference {
namespace {

absl::Status RunShape(KernelContext& context) {
  int64_t written = 0;
  for (const int64_t extent :
       context.attrs<ShapeAttributes>().Select(context.input(0).dims)) {
    StoreInteger(context.output(), written++, extent);
  }
  return absl::OkStatus();
}

absl::Status RunSize(KernelContext& context) {
  StoreInteger(context.output(), 0, context.input(0).count());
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

absl::Status RunZerosLike(KernelContext& context) {
  const TensorView& output = context.output();
  std::fill_n(output.data, output.byte_size(), std::byte{0});
  return absl::OkStatus();
}

// Each element is the one before it plus the step, which decides how floats
// round.
absl::Status RunRange(KernelContext& context) {
  const TensorView& output = context.output();
  Widen(output.dtype, [&]<typename Wide>() {
    Wide value = Load<Wide>(context.input(0), 0);
    const Wide step = Load<Wide>(context.input(2), 0);
    for (int64_t i = 0, count = output.count(); i < count; ++i) {
      Store(output, i, value);
      value = Plus(value, step);
    }
  });
  return absl::OkStatus();
}

absl::Status RunOneHot(KernelContext& context) {
  const auto& attrs = context.attrs<OneHotAttributes>();
  const TensorView& indices = context.input(0);
  const TensorView& output = context.output();
  const bool paired = !context.has_input(3);
  const int axis = (attrs.axis + output.rank()) % output.rank();
  const int64_t depth = output.dims[axis];
  const int64_t inner = Product(std::span(output.dims).subspan(axis + 1));
  FillWith(context.input(paired ? 2 : 3), output);
  for (int64_t i = 0, count = indices.count(); i < count; ++i) {
    double hot = LoadNumber(indices.dtype, indices.data, i);
    if (hot < 0 && attrs.negative_indices) hot += depth;
    if (hot != std::floor(hot) || hot < 0 || hot >= depth) continue;
    const int64_t slice = i / inner * depth + static_cast<int64_t>(hot);
    CopyRun(context.input(2), paired ? 1 : 0, output, slice * inner + i % inner,
            1);
  }
  return absl::OkStatus();
}

constexpr KernelEntry kKernels[] = {
    {OpKind::kShape, RunShape},
    {OpKind::kSize, RunSize},
    {OpKind::kRank, RunRank},
    {OpKind::kBroadcastShapes, RunBroadcastShapes},
    {OpKind::kFill, RunMoves<MoveFill>},
    {OpKind::kZerosLike, RunZerosLike},
    {OpKind::kRange, RunRange},
    {OpKind::kOneHot, RunOneHot},
};

}  // namespace

absl::Status MoveFill(const Operands& operands, Mover mover) {
  mover.Fill(operands.input(1), operands.output(),
             Region::Whole(operands.output().dims));
  return absl::OkStatus();
}

std::span<const KernelEntry> ShapeKernels() { return kKernels; }

}  // namespace assay::reference
