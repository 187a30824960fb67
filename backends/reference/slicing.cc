#include <algorithm>
#include <cmath>

#include "backends/reference/copy.h"
#include "backends/reference/families.h"
#include "backends/reference/moves.h"
#include "backends/reference/quantized_math.h"
#include "validator/ir/attributes/movement.h"
#include "validator/ir/strided_slice.h"

namespace assay::reference {
namespace {

// A tensor as a matrix whose rows are the indices before `axis`. Each part of a
// join or a split is a range of its columns, in order.
class Columns {
 public:
  Columns(const TensorView& whole, int64_t axis)
      : rows_(Product(std::span(whole.dims)
                          .first(axis < 0 ? axis + whole.rank() : axis))),
        matrix_(Region::Whole({rows_, whole.count() / rows_})) {}

  Region Next(const TensorView& part) {
    const int64_t width = part.count() / rows_;
    taken_ += width;
    return matrix_.Sliced(1, taken_ - width, width);
  }

 private:
  int64_t rows_;
  Region matrix_;
  int64_t taken_ = 0;
};

void InsertRescaled(const TensorView& part, const TensorView& output,
                    const Region& columns) {
  const float scale = part.scale() * (1 / output.scale());
  const float bias = static_cast<float>(-part.zero_point()) * scale;
  const uint8_t* source = part.as<const uint8_t>();
  for (int64_t row = 0; row < columns.extents[0]; ++row) {
    uint8_t* target =
        output.as<uint8_t>() + columns.offset + row * columns.strides[0];
    for (int64_t i = 0; i < columns.extents[1]; ++i) {
      const float product = static_cast<float>(*source++) * scale;
      const double value = std::round(product + bias);
      target[i] = SaturateToRange(value + output.zero_point(), {0, UINT8_MAX});
    }
  }
}

absl::Status RunConcat(KernelContext& context) {
  RETURN_IF_ERROR(RunMoves<MoveJoin>(context));
  Columns columns(context.output(), context.attrs<AxisAttributes>().axis);
  for (int i = 0; i < context.input_count(); ++i) {
    const Region target = columns.Next(context.input(i));
    if (NeedsRescaling(context.node().input(i), context.node().output()))
      InsertRescaled(context.input(i), context.output(), target);
  }
  return absl::OkStatus();
}

absl::Status Separate(const Operands& operands, Mover mover, int64_t axis) {
  const TensorView& input = operands.input(0);
  Columns columns(input, axis);
  for (int i = 0; i < operands.output_count(); ++i) {
    mover.Extract(input, columns.Next(operands.output(i)), operands.output(i));
  }
  return absl::OkStatus();
}

constexpr KernelEntry kKernels[] = {
    {OpKind::kConcat, RunConcat},
    {OpKind::kStack, RunMoves<MoveJoin>},
    {OpKind::kSplit, RunMoves<MoveSplit>},
    {OpKind::kUnstack, RunMoves<MoveUnstack>},
    {OpKind::kSlice, RunMoves<MoveSlice>},
    {OpKind::kStridedSlice, RunMoves<MoveStridedSlice>},
    {OpKind::kUpdateSlice, RunMoves<MoveUpdateSlice>},
};

}  // namespace

bool NeedsRescaling(const Tensor& part, const Tensor& output) {
  return part.dtype == DataType::kUint8 &&
         (part.quantization.scale() != output.quantization.scale() ||
          part.quantization.zero_point() != output.quantization.zero_point());
}

absl::Status MoveJoin(const Operands& operands, Mover mover) {
  Columns columns(operands.output(), operands.attrs<AxisAttributes>().axis);
  for (const TensorView& part : operands.inputs())
    mover.Insert(part, operands.output(), columns.Next(part));
  return absl::OkStatus();
}

absl::Status MoveSplit(const Operands& operands, Mover mover) {
  return Separate(operands, mover, LoadIntegers(operands.input(1))[0]);
}

absl::Status MoveUnstack(const Operands& operands, Mover mover) {
  return Separate(operands, mover, operands.attrs<AxisAttributes>().axis);
}

absl::Status MoveSlice(const Operands& operands, Mover mover) {
  const TensorView& input = operands.input(0);
  const TensorView& output = operands.output();
  mover.Extract(
      input,
      Region::Box(input.dims, LoadIntegers(operands.input(1)), output.dims),
      output);
  return absl::OkStatus();
}

absl::Status MoveStridedSlice(const Operands& operands, Mover mover) {
  const TensorView& input = operands.input(0);
  const auto operand = [&](int i) { return LoadDims(operands.input(i)); };
  ASSIGN_OR_RETURN(const ResolvedSlice slice,
                   ResolveStridedSlice(operands.attrs<StridedSliceAttributes>(),
                                       Shape::Of(input.dims).dims(), operand(1),
                                       operand(2), operand(3)));
  mover.Extract(input, slice.RegionOf(input.dims), operands.output());
  return absl::OkStatus();
}

absl::Status MoveUpdateSlice(const Operands& operands, Mover mover) {
  const TensorView& update = operands.input(1);
  const TensorView& output = operands.output();
  std::vector<int64_t> begins = LoadIntegers(operands.input(2));
  for (int axis = 0; axis < output.rank(); ++axis) {
    begins[axis] = std::clamp<int64_t>(begins[axis], 0,
                                       output.dims[axis] - update.dims[axis]);
  }
  mover.Insert(operands.input(0), output, Region::Whole(output.dims));
  mover.Insert(update, output, Region::Box(output.dims, begins, update.dims));
  return absl::OkStatus();
}

std::span<const KernelEntry> SlicingKernels() { return kKernels; }

}  // namespace assay::reference
