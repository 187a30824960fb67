#include "validator/ir/attributes/cropping.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "backends/reference/copy.h"
#include "backends/reference/families.h"
#include "backends/reference/moves.h"
#include "backends/reference/wide_values.h"
#include "validator/ir/attributes/movement.h"
#include "validator/ir/movement_geometry.h"

namespace assay::reference {
namespace {

// Both kinds that list their axes do so in this operand.
constexpr int kAxes = 3;

std::vector<int64_t> ListedAxes(const Operands& operands, int64_t count) {
  return operands.has_input(kAxes) ? LoadIntegers(operands.input(kAxes))
                                   : FirstAxes(count);
}

// A part of the output.
struct Box {
  Extents begins;
  Extents extents;
};

// Copies the input to where these amounts before each axis put it, less what
// then lies outside the output.
Box Place(Mover mover, const TensorView& input, const Extents& befores,
          const TensorView& output) {
  Region source = Region::Whole(input.dims);
  Box box;
  for (int axis = 0; axis < input.rank(); ++axis) {
    const int64_t shift =
        std::clamp(befores[axis], -input.dims[axis], output.dims[axis]);
    const int64_t begin = std::max<int64_t>(shift, 0);
    const int64_t end = std::min(shift + input.dims[axis], output.dims[axis]);
    source = source.Sliced(axis, begin - shift, end - begin);
    box.begins.push_back(begin);
    box.extents.push_back(end - begin);
  }
  mover.copy(input, source, output,
             Region::Box(output.dims, box.begins, box.extents));
  return box;
}

// Fills `region` along `axis`, where it has the indices [begin, end) already.
void Extend(Mover mover, const TensorView& output, const Region& region,
            int axis, int64_t begin, int64_t end, PadMode mode) {
  const auto copy = [&](int64_t from, int64_t step, int64_t to, int64_t count) {
    mover.copy(output, region.Sliced(axis, from, count, step), output,
               region.Sliced(axis, to, count));
  };
  const int64_t extent = region.extents[axis];
  if (mode == PadMode::kEdge || end - begin == 1) {
    copy(begin, 0, 0, begin);
    copy(end - 1, 0, end, extent - end);
    return;
  }
  const int64_t skipped = mode == PadMode::kReflect ? 1 : 0;
  const int64_t unit = end - begin - skipped;
  // Each round adds to both sides as many whole units as there are.
  while (begin > 0 || end < extent) {
    const int64_t reach = (end - begin - skipped) / unit * unit;
    const int64_t before = std::min(begin, reach);
    const int64_t after = std::min(extent - end, reach);
    if (mode == PadMode::kWrap) {
      copy(begin + reach - before, 1, begin - before, before);
      copy(end - reach, 1, end, after);
    } else {
      copy(begin + skipped + before - 1, -1, begin - before, before);
      copy(end - 1 - skipped, -1, end, after);
    }
    begin -= before;
    end += after;
  }
}

// Grows the `written` part of the output by one axis at a time. `extend(region,
// axis, begin, end)` does as Extend().
template <typename Extension>
void FillMargins(const TensorView& output, Box written,
                 const Extension& extend) {
  for (int axis = output.rank() - 1; axis >= 0; --axis) {
    const int64_t begin = std::exchange(written.begins[axis], 0);
    const int64_t end =
        begin + std::exchange(written.extents[axis], output.dims[axis]);
    extend(Region::Box(output.dims, written.begins, written.extents), axis,
           begin, end);
  }
}

absl::Status RunCropOrPad(KernelContext& context) {
  const TensorView& input = context.input(0);
  const TensorView& output = context.output();
  Extents befores(input.rank());
  for (int axis = 0; axis < input.rank(); ++axis)
    befores[axis] = (output.dims[axis] - input.dims[axis]) / 2;
  FillWithZeroPoint(output);
  Place(Mover(CopyRegion), input, befores, output);
  return absl::OkStatus();
}

absl::Status RunTriangle(KernelContext& context) {
  const bool upper = context.attrs<TriangleAttributes>().upper;
  const TensorView& output = context.output();
  const int64_t rows = output.dims[output.rank() - 2];
  const int64_t columns = output.dims.back();
  const int64_t given =
      context.has_input(1) ? Load<int64_t>(context.input(1), 0) : 0;
  const int64_t diagonal = std::clamp(given, -rows, columns);
  FillWithZeroPoint(output);
  for (int64_t row = 0, count = output.count() / columns; row < count; ++row) {
    const int64_t border = std::clamp<int64_t>(
        row % rows + diagonal + (upper ? 0 : 1), 0, columns);
    const int64_t first = row * columns + (upper ? border : 0);
    CopyRun(context.input(0), first, output, first,
            upper ? columns - border : border);
  }
  return absl::OkStatus();
}

absl::Status RunEye(KernelContext& context) {
  const TensorView& output = context.output();
  const int64_t rows = output.dims[0];
  const int64_t columns = output.dims[1];
  const int64_t diagonal =
      std::clamp(context.attrs<EyeAttributes>().diagonal, -rows, columns);
  FillWithZeroPoint(output);
  Widen(output.dtype, [&]<typename Wide>() {
    for (int64_t row = std::max<int64_t>(-diagonal, 0);
         row < std::min(rows, columns - diagonal); ++row) {
      Store<Wide>(output, row * columns + row + diagonal, 1);
    }
  });
  return absl::OkStatus();
}

constexpr KernelEntry kKernels[] = {
    {OpKind::kAxisSlice, RunMoves<MoveAxisSlice>},
    {OpKind::kPad, RunMoves<MovePad>},
    {OpKind::kCropOrPad, RunCropOrPad},
    {OpKind::kTriangle, RunTriangle},
    {OpKind::kEye, RunEye},
};

}  // namespace

absl::Status MoveAxisSlice(const Operands& operands, Mover mover) {
  constexpr int kSteps = 4;
  const TensorView& input = operands.input(0);
  const int64_t count = operands.input(1).count();
  const ResolvedSlice slice = ResolveAxisSlice(
      Shape::Of(input.dims).dims(), ListedAxes(operands, count),
      LoadDims(operands.input(1)), LoadDims(operands.input(2)),
      operands.has_input(kSteps) ? LoadDims(operands.input(kSteps))
                                 : Dims(count, 1));
  mover.Extract(input, slice.RegionOf(input.dims), operands.output());
  return absl::OkStatus();
}

Dims PadAmounts(const Operands& operands) {
  Dims amounts = LoadDims(operands.input(1));
  if (!operands.attrs<PadAttributes>().listed_by_side) return amounts;
  const int rank = operands.output().rank();
  return PairAmounts(rank, ListedAxes(operands, rank), amounts);
}

absl::Status MovePad(const Operands& operands, Mover mover) {
  const PadMode mode = operands.attrs<PadAttributes>().mode;
  const TensorView& output = operands.output();
  const int rank = output.rank();
  const Dims amounts = PadAmounts(operands);
  Extents befores(rank);
  for (int axis = 0; axis < rank; ++axis)
    befores[axis] = amounts[2 * axis].value();
  const auto fill = [&](const Region& margin) {
    operands.has_input(2) ? mover.Fill(operands.input(2), output, margin)
                          : mover.FillWithZeroPoint(output, margin);
  };
  FillMargins(output, Place(mover, operands.input(0), befores, output),
              [&](const Region& region, int axis, int64_t begin, int64_t end) {
                if (mode != PadMode::kConstant)
                  return Extend(mover, output, region, axis, begin, end, mode);
                fill(region.Sliced(axis, 0, begin));
                fill(region.Sliced(axis, end, region.extents[axis] - end));
              });
  return absl::OkStatus();
}

std::span<const KernelEntry> CroppingKernels() { return kKernels; }

}  // namespace assay::reference
