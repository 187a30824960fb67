#include <algorithm>
#include <cmath>

#include "backends/reference/copy.h"
#include "backends/reference/families.h"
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

bool NeedsRescaling(const TensorView& part, const TensorView& output) {
  return part.dtype == DataType::kUint8 &&
         (part.scale() != output.scale() ||
          part.zero_point() != output.zero_point());
}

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

absl::Status RunJoin(KernelContext& context) {
  const TensorView& output = context.output();
  Columns columns(output, context.attrs<AxisAttributes>().axis);
  for (int i = 0; i < context.input_count(); ++i) {
    const TensorView& part = context.input(i);
    if (part.count() == 0) continue;
    if (context.node().kind() == OpKind::kConcat &&
        NeedsRescaling(part, output)) {
      InsertRescaled(part, output, columns.Next(part));
    } else {
      Insert(part, output, columns.Next(part));
    }
  }
  return absl::OkStatus();
}

absl::Status Separate(KernelContext& context, int64_t axis) {
  const TensorView& input = context.input(0);
  Columns columns(input, axis);
  for (int i = 0; i < context.output_count(); ++i) {
    Extract(input, columns.Next(context.output(i)), context.output(i));
  }
  return absl::OkStatus();
}

absl::Status RunSplit(KernelContext& context) {
  return Separate(context, LoadIntegers(context.input(1))[0]);
}

absl::Status RunUnstack(KernelContext& context) {
  return Separate(context, context.attrs<AxisAttributes>().axis);
}

absl::Status RunSlice(KernelContext& context) {
  const TensorView& input = context.input(0);
  const TensorView& output = context.output();
  Extract(input,
          Region::Box(input.dims, LoadIntegers(context.input(1)), output.dims),
          output);
  return absl::OkStatus();
}

absl::Status RunStridedSlice(KernelContext& context) {
  const TensorView& input = context.input(0);
  const auto operand = [&](int i) { return LoadDims(context.input(i)); };
  ASSIGN_OR_RETURN(const ResolvedSlice slice,
                   ResolveStridedSlice(context.attrs<StridedSliceAttributes>(),
                                       Shape::Of(input.dims).dims(), operand(1),
                                       operand(2), operand(3)));
  Extract(input, slice.RegionOf(input.dims), context.output());
  return absl::OkStatus();
}

absl::Status RunUpdateSlice(KernelContext& context) {
  const TensorView& update = context.input(1);
  const TensorView& output = context.output();
  std::vector<int64_t> begins = LoadIntegers(context.input(2));
  for (int axis = 0; axis < output.rank(); ++axis) {
    begins[axis] = std::clamp<int64_t>(begins[axis], 0,
                                       output.dims[axis] - update.dims[axis]);
  }
  CopyRun(context.input(0), 0, output, 0, output.count());
  Insert(update, output, Region::Box(output.dims, begins, update.dims));
  return absl::OkStatus();
}

constexpr KernelEntry kKernels[] = {
    {OpKind::kConcat, RunJoin},
    {OpKind::kStack, RunJoin},
    {OpKind::kSplit, RunSplit},
    {OpKind::kUnstack, RunUnstack},
    {OpKind::kSlice, RunSlice},
    {OpKind::kStridedSlice, RunStridedSlice},
    {OpKind::kUpdateSlice, RunUpdateSlice},
};

}  // namespace

std::span<const KernelEntry> SlicingKernels() { return kKernels; }

}  // namespace assay::reference
