#include "validator/ir/attributes/movement.h"

#include <algorithm>
#include <string_view>
#include <vector>

#include "backends/reference/copy.h"
#include "backends/reference/families.h"
#include "backends/reference/moves.h"
#include "validator/ir/elements.h"
#include "validator/ir/movement_geometry.h"

namespace assay::reference {
namespace {

// For the kernels whose output is one region of the first input.
absl::Status Emit(const Operands& operands, Mover mover, const Region& source) {
  mover.Extract(operands.input(0), source, operands.output());
  return absl::OkStatus();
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
    {OpKind::kTranspose, RunMoves<MoveTranspose>},
    {OpKind::kReverse, RunMoves<MoveReverse>},
    {OpKind::kReverseSequence, RunReverseSequence},
    {OpKind::kTile, RunMoves<MoveTile>},
    {OpKind::kBroadcastTo, RunMoves<MoveBroadcastTo>},
    {OpKind::kDilate, RunMoves<MoveDilate>},
    {OpKind::kSpaceToBatch, RunMoves<MoveBatchBlocks>},
    {OpKind::kBatchToSpace, RunMoves<MoveBatchBlocks>},
    {OpKind::kSpaceToDepth, RunMoves<MoveDepthBlocks>},
    {OpKind::kDepthToSpace, RunMoves<MoveDepthBlocks>},
    {OpKind::kMatrixDiag, RunMatrixDiag},
    {OpKind::kMatrixSetDiag, RunMatrixSetDiag},
};

}  // namespace

absl::Status MoveTranspose(const Operands& operands, Mover mover) {
  const TensorView& input = operands.input(0);
  const std::vector<int64_t> permutation = operands.has_input(1)
                                               ? LoadIntegers(operands.input(1))
                                               : ReversedAxes(input.rank());
  return Emit(operands, mover, Region::Whole(input.dims).Permuted(permutation));
}

absl::Status MoveReverse(const Operands& operands, Mover mover) {
  Region source = Region::Whole(operands.input(0).dims);
  for (const int64_t given : LoadIntegers(operands.input(1))) {
    const int axis = static_cast<int>((given + source.rank()) % source.rank());
    source =
        source.Sliced(axis, source.extents[axis] - 1, source.extents[axis], -1);
  }
  return Emit(operands, mover, source);
}

absl::Status MoveTile(const Operands& operands, Mover mover) {
  return Emit(operands, mover,
              TiledRegion(operands.input(0).dims, operands.output().dims));
}

absl::Status MoveBroadcastTo(const Operands& operands, Mover mover) {
  return Emit(operands, mover,
              BroadcastRegion(operands.input(0).dims, operands.output().dims));
}

absl::Status MoveDilate(const Operands& operands, Mover mover) {
  const TensorView& input = operands.input(0);
  const TensorView& output = operands.output();
  const std::vector<int64_t> dilations = LoadIntegers(operands.input(1));
  Region target = Region::Whole(output.dims);
  for (int axis = 0; axis < input.rank(); ++axis) {
    target = target.Sliced(axis, 0, input.dims[axis], dilations[axis]);
  }
  mover.Fill(operands.input(2), output, Region::Whole(output.dims));
  mover.Insert(input, output, target);
  return absl::OkStatus();
}

absl::Status MoveBatchBlocks(const Operands& operands, Mover mover) {
  const TensorView& input = operands.input(0);
  const TensorView& output = operands.output();
  const Extents blocks = LoadIntegers(operands.input(1));
  const Extents margins = LoadIntegers(operands.input(2));
  const bool to_batch = operands.node().kind() == OpKind::kSpaceToBatch;
  const Extents& space = to_batch ? input.dims : output.dims;
  const Extents& batch = to_batch ? output.dims : input.dims;
  if (to_batch) mover.FillWithZeroPoint(output, Region::Whole(output.dims));
  for (int64_t position = 0; position < Product(blocks); ++position) {
    // A block can be far larger than the tensor that is padded to fill it.
    RETURN_IF_ERROR(mover.CheckRunning());
    const Phase phase = PhaseAt(position, space, batch, blocks, margins);
    mover.copy(input, to_batch ? phase.space : phase.batch, output,
               to_batch ? phase.batch : phase.space);
  }
  return absl::OkStatus();
}

// Both tensors have the same six axes, in two orders: the batch n, the channel
// c, the row h and the column w of a block, and the row i and the column j in
// it.
absl::Status MoveDepthBlocks(const Operands& operands, Mover mover) {
  constexpr std::string_view kAxes = "nchwij";
  const auto [block, channels_first, innermost] =
      operands.attrs<BlockAttributes>();
  const std::string_view space = channels_first ? "nchiwj" : "nhiwjc";
  const std::string_view depth = channels_first
                                     ? (innermost ? "ncijhw" : "nijchw")
                                     : (innermost ? "nhwcij" : "nhwijc");
  const bool to_depth = operands.node().kind() == OpKind::kSpaceToDepth;
  Extents extents = to_depth ? operands.output().dims : operands.input(0).dims;
  if (!channels_first)
    std::rotate(extents.begin() + 1, extents.end() - 1, extents.end());
  extents[1] /= int64_t{block} * block;
  extents.resize(kAxes.size(), block);

  const std::string_view from = to_depth ? space : depth;
  Extents source;
  for (const char axis : from) source.push_back(extents[kAxes.find(axis)]);
  std::vector<int64_t> permutation;
  for (const char axis : to_depth ? depth : space)
    permutation.push_back(from.find(axis));
  return Emit(operands, mover, Region::Whole(source).Permuted(permutation));
}

std::span<const KernelEntry> MovementKernels() { return kKernels; }

}  // namespace assay::reference
