#include "validator/ir/attributes/movement.h"

#include <algorithm>
#include <utility>

#include "backends/reference/copy.h"
#include "backends/reference/families.h"
#include "validator/ir/elements.h"

namespace assay::reference {
namespace {

// For the kernels whose output is one region of the first input.
absl::Status Emit(KernelContext& context, const Region& source) {
  Extract(context.input(0), source, context.output());
  return absl::OkStatus();
}

absl::Status RunTranspose(KernelContext& context) {
  return Emit(context, Region::Whole(context.input(0).dims)
                           .Permuted(LoadIntegers(context.input(1))));
}

absl::Status RunReverse(KernelContext& context) {
  Region source = Region::Whole(context.input(0).dims);
  for (const int64_t given : LoadIntegers(context.input(1))) {
    const int axis = static_cast<int>((given + source.rank()) % source.rank());
    source =
        source.Sliced(axis, source.extents[axis] - 1, source.extents[axis], -1);
  }
  return Emit(context, source);
}

absl::Status RunReverseSequence(KernelContext& context) {
  const auto [sequence_axis, batch_axis] =
      context.attrs<ReverseSequenceAttributes>();
  const TensorView& input = context.input(0);
  const TensorView& lengths = context.input(1);
  const TensorView& output = context.output();
  CopyRun(input, 0, output, 0, output.count());
  for (int64_t batch = 0; batch < input.dims[batch_axis]; ++batch) {
    const int64_t length = LoadInteger(lengths.dtype, lengths.data, batch);
    if (length < 0 || length > input.dims[sequence_axis]) {
      return DataError("sequence %d has length %d, outside [0, %d]", batch,
                       length, input.dims[sequence_axis]);
    }
    const Region sequence =
        Region::Whole(input.dims).Sliced(batch_axis, batch, 1);
    CopyRegion(input, sequence.Sliced(sequence_axis, length - 1, length, -1),
               output, sequence.Sliced(sequence_axis, 0, length));
  }
  return absl::OkStatus();
}

absl::Status RunTile(KernelContext& context) {
  const Region input = Region::Whole(context.input(0).dims);
  Region source;
  for (int axis = 0; axis < input.rank(); ++axis) {
    const int64_t multiple = context.output().dims[axis] / input.extents[axis];
    source.extents.insert(source.extents.end(),
                          {multiple, input.extents[axis]});
    source.strides.insert(source.strides.end(), {0, input.strides[axis]});
  }
  return Emit(context, source);
}

absl::Status RunBroadcastTo(KernelContext& context) {
  const Extents& output = context.output().dims;
  Extents input = context.input(0).dims;
  input.insert(input.begin(), output.size() - input.size(), 1);
  Region source = Region::Whole(input);
  for (int axis = 0; axis < source.rank(); ++axis) {
    if (input[axis] == 1) source = source.Sliced(axis, 0, output[axis], 0);
  }
  return Emit(context, source);
}

// Grows the written part of `output`, which starts as `extents` at `befores`,
// by one axis at a time.
void Mirror(const TensorView& output, Extents befores, Extents extents,
            PadMode mode) {
  const int64_t skipped = mode == PadMode::kReflect ? 1 : 0;
  for (int axis = output.rank() - 1; axis >= 0; --axis) {
    const int64_t before = std::exchange(befores[axis], 0);
    const int64_t end =
        before + std::exchange(extents[axis], output.dims[axis]);
    const int64_t after = output.dims[axis] - end;
    const Region grown = Region::Box(output.dims, befores, extents);
    CopyRegion(output, grown.Sliced(axis, before + skipped, before), output,
               grown.Sliced(axis, before - 1, before, -1));
    CopyRegion(output, grown.Sliced(axis, end - 1 - skipped, after, -1), output,
               grown.Sliced(axis, end, after));
  }
}

absl::Status RunPad(KernelContext& context) {
  const PadMode mode = context.attrs<PadAttributes>().mode;
  const TensorView& input = context.input(0);
  const TensorView& output = context.output();
  const std::vector<int64_t> amounts = LoadIntegers(context.input(1));
  Extents befores(input.rank());
  for (int axis = 0; axis < input.rank(); ++axis)
    befores[axis] = amounts[2 * axis];
  if (context.has_input(2)) {
    FillWith(context.input(2), output);
  } else if (mode == PadMode::kConstant) {
    FillWithZeroPoint(output);
  }
  Insert(input, output, Region::Box(output.dims, befores, input.dims));
  if (mode != PadMode::kConstant) Mirror(output, befores, input.dims, mode);
  return absl::OkStatus();
}

absl::Status RunDilate(KernelContext& context) {
  const TensorView& input = context.input(0);
  const TensorView& output = context.output();
  const std::vector<int64_t> dilations = LoadIntegers(context.input(1));
  Region target = Region::Whole(output.dims);
  for (int axis = 0; axis < input.rank(); ++axis) {
    target = target.Sliced(axis, 0, input.dims[axis], dilations[axis]);
  }
  FillWith(context.input(2), output);
  Insert(input, output, target);
  return absl::OkStatus();
}

// The elements at one position of every block, in both layouts.
struct Phase {
  Region space;
  Region batch;
};

// `margins` are the paddings or the crops.
Phase PhaseAt(int64_t position, const Extents& space, const Extents& batch,
              const Extents& blocks, const Extents& margins) {
  Phase phase = {Region::Whole(space),
                 Region::Whole(batch).Sliced(0, position * space[0], space[0])};
  for (int axis = static_cast<int>(blocks.size()); axis > 0; --axis) {
    const int64_t block = blocks[axis - 1];
    // Where the first block's element lies, which may be in the margin.
    const int64_t origin = position % block - margins[2 * (axis - 1)];
    const int64_t skipped = (block - 1 - origin) / block;
    const int64_t begin = origin + skipped * block;
    const int64_t count = (space[axis] - begin + block - 1) / block;
    phase.space = phase.space.Sliced(axis, begin, count, block);
    phase.batch = phase.batch.Sliced(axis, skipped, count);
    position /= block;
  }
  return phase;
}

absl::Status RunBatchBlocks(KernelContext& context) {
  const TensorView& input = context.input(0);
  const TensorView& output = context.output();
  const Extents blocks = LoadIntegers(context.input(1));
  const Extents margins = LoadIntegers(context.input(2));
  const bool to_batch = context.node().kind() == OpKind::kSpaceToBatch;
  const Extents& space = to_batch ? input.dims : output.dims;
  const Extents& batch = to_batch ? output.dims : input.dims;
  if (to_batch) FillWithZeroPoint(output);
  for (int64_t position = 0; position < Product(blocks); ++position) {
    // A block can be far larger than the tensor that is padded to fill it.
    RETURN_IF_ERROR(context.CheckRunning());
    const Phase phase = PhaseAt(position, space, batch, blocks, margins);
    CopyRegion(input, to_batch ? phase.space : phase.batch, output,
               to_batch ? phase.batch : phase.space);
  }
  return absl::OkStatus();
}

// Swaps the column of a block with the row inside it, which is its own inverse.
constexpr int64_t kSwapBlockAxes[] = {0, 1, 3, 2, 4};

absl::Status RunSpaceToDepth(KernelContext& context) {
  const int64_t block = context.attrs<BlockAttributes>().block_size;
  const Extents& out = context.output().dims;
  return Emit(context,
              Region::Whole({out[0], out[1], block, out[2], out[3] / block})
                  .Permuted(kSwapBlockAxes));
}

absl::Status RunDepthToSpace(KernelContext& context) {
  const int64_t block = context.attrs<BlockAttributes>().block_size;
  const Extents& in = context.input(0).dims;
  return Emit(context,
              Region::Whole({in[0], in[1], in[2], block, in[3] / block})
                  .Permuted(kSwapBlockAxes));
}

Region Diagonals(const TensorView& matrices) {
  const int64_t rows = matrices.dims[matrices.rank() - 2];
  const int64_t columns = matrices.dims.back();
  return {
      .extents = {matrices.count() / (rows * columns), std::min(rows, columns)},
      .strides = {rows * columns, columns + 1}};
}

absl::Status RunMatrixDiag(KernelContext& context) {
  const TensorView& output = context.output();
  std::fill_n(output.data, output.byte_size(), std::byte{0});
  Insert(context.input(0), output, Diagonals(output));
  return absl::OkStatus();
}

absl::Status RunMatrixSetDiag(KernelContext& context) {
  const TensorView& output = context.output();
  CopyRun(context.input(0), 0, output, 0, output.count());
  Insert(context.input(1), output, Diagonals(output));
  return absl::OkStatus();
}

constexpr KernelEntry kKernels[] = {
    {OpKind::kTranspose, RunTranspose},
    {OpKind::kReverse, RunReverse},
    {OpKind::kReverseSequence, RunReverseSequence},
    {OpKind::kTile, RunTile},
    {OpKind::kBroadcastTo, RunBroadcastTo},
    {OpKind::kPad, RunPad},
    {OpKind::kDilate, RunDilate},
    {OpKind::kSpaceToBatch, RunBatchBlocks},
    {OpKind::kBatchToSpace, RunBatchBlocks},
    {OpKind::kSpaceToDepth, RunSpaceToDepth},
    {OpKind::kDepthToSpace, RunDepthToSpace},
    {OpKind::kMatrixDiag, RunMatrixDiag},
    {OpKind::kMatrixSetDiag, RunMatrixSetDiag},
};

}  // namespace

std::span<const KernelEntry> MovementKernels() { return kKernels; }

}  // namespace assay::reference
