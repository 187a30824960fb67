// Operators that reorder, repeat or pad the elements of one tensor.

#include "validator/ir/attributes/movement.h"

#include <algorithm>
#include <utility>

#include "validator/ir/movement_geometry.h"
#include "validator/ir/region.h"
#include "validator/ops/common.h"
#include "validator/ops/copying.h"
#include "validator/ops/families.h"
#include "validator/ops/shape_operands.h"

namespace assay {
namespace {

constexpr int kInput = 0;
constexpr TypeSet kInt32 = {DataType::kInt32};

absl::Status SetShape(OpContext& op, Shape shape) {
  return op.SetOutput(0, op.type(kInput), std::move(shape));
}

absl::StatusOr<std::vector<int64_t>> Permutation(OpContext& op) {
  constexpr int kPermutation = 1;
  const Shape& input = op.shape(kInput);
  if (!op.has_input(kPermutation)) {
    if (!input.has_rank()) return OpContext::Postpone();
    return ReversedAxes(input.rank());
  }
  RETURN_IF_ERROR(op.CheckType(kPermutation, kIndexTypes));
  if (input.has_rank()) {
    RETURN_IF_ERROR(CheckShape(op, kPermutation, {input.rank()},
                               "one element for each axis"));
    RETURN_IF_ERROR(SetShape(op, Shape::OfRank(input.rank())));
  }
  ASSIGN_OR_RETURN(const Dims listed, op.SymbolicIntegers(kPermutation));
  return DistinctAxes(op, kPermutation, listed.size(), Rule::kTranspose);
}

absl::Status InferTranspose(OpContext& op) {
  RETURN_IF_ERROR(CheckCopies(op, kInput));
  ASSIGN_OR_RETURN(const std::vector<int64_t> axes, Permutation(op));
  ASSIGN_OR_RETURN(const Dims input, op.ShapeOfRank(kInput, axes.size()));
  Dims output;
  for (const int64_t axis : axes) output.push_back(input[axis]);
  RETURN_IF_ERROR(SetShape(op, std::move(output)));
  if (CanTrack(op, kInput)) {
    const Region whole = Region::Whole(op.shape(kInput).extents());
    TrackPositions(op, kInput, whole.Permuted(axes).Positions());
  }
  return absl::OkStatus();
}

absl::Status InferReverse(OpContext& op) {
  constexpr int kAxes = 1;
  RETURN_IF_ERROR(op.CheckType(kAxes, kInt32));
  RETURN_IF_ERROR(op.ShapeOfRank(kAxes, 1).status());
  RETURN_IF_ERROR(SetOutputLike(op, kInput, op.shape(kInput)));
  ASSIGN_OR_RETURN(const Dims input, op.RankedShape(kInput));
  ASSIGN_OR_RETURN(const std::vector<int64_t> axes,
                   DistinctAxes(op, kAxes, input.size()));
  if (axes.empty() ||
      std::ranges::max(axes) - std::ranges::min(axes) >= std::ssize(axes)) {
    return op.Fail(
        "%s lists axes %s, but must list one axis or several adjacent ones",
        op.Name(kAxes), Shape::Of(axes));
  }
  return absl::OkStatus();
}

absl::Status InferReverseSequence(OpContext& op) {
  constexpr int kLengths = 1;
  const auto [sequence_axis, batch_axis] =
      op.attrs<ReverseSequenceAttributes>();
  RETURN_IF_ERROR(op.CheckType(kLengths, kIndexTypes));
  RETURN_IF_ERROR(SetOutputLike(op, kInput, op.shape(kInput)));
  if (sequence_axis < 0 || batch_axis < 0 || sequence_axis == batch_axis) {
    return op.Fail(
        "the sequence axis is %d and the batch axis %d, but they must differ "
        "and not be negative",
        sequence_axis, batch_axis);
  }
  ASSIGN_OR_RETURN(const Dims input, op.RankedShape(kInput));
  RETURN_IF_ERROR(
      op.Axis(std::max(sequence_axis, batch_axis), input.size()).status());
  RETURN_IF_ERROR(CheckShape(op, kLengths, {input[batch_axis]},
                             "one length for each sequence"));
  const Dim length_count = input[sequence_axis] + 1;
  return CheckConstantIndices(op, kLengths, {&length_count, 1});
}

absl::Status InferTile(OpContext& op) {
  constexpr int kMultiples = 1;
  RETURN_IF_ERROR(op.CheckType(kMultiples, kIndexTypes));
  RETURN_IF_ERROR(CheckCopies(op, kInput));
  if (op.typed_by_schema())
    RETURN_IF_ERROR(op.ShapeOfRank(kMultiples, 1).status());
  ASSIGN_OR_RETURN(Dims dims, op.RankedShape(kInput));
  RETURN_IF_ERROR(SetShape(op, Shape::OfRank(dims.size())));
  if (ProvablyDiffer(op.shape(kMultiples).ElementCount(), std::ssize(dims))) {
    return op.Fail(
        "%s has shape %s but must hold one multiple for each of the %d axes of "
        "%s",
        op.Name(kMultiples), op.shape(kMultiples), dims.size(),
        op.Name(kInput));
  }
  ASSIGN_OR_RETURN(const Dims multiples, op.SymbolicIntegers(kMultiples));
  RETURN_IF_ERROR(CheckAtLeast(op, kMultiples, multiples, 0));
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    dims[axis] = dims[axis] * multiples[axis];
  }
  ForgetNegativeSymbols(dims);
  RETURN_IF_ERROR(SetShape(op, dims));
  if (CanTrack(op, kInput) && !Product(dims).is(0)) {
    const Region tiled =
        TiledRegion(op.shape(kInput).extents(), Shape(dims).extents());
    TrackPositions(op, kInput, tiled.Positions());
  }
  return PostponeUnlessConstant(multiples);
}

absl::Status BroadcastBothWays(OpContext& op) {
  constexpr int kExtents = 1;
  ASSIGN_OR_RETURN(Dims extents, op.SymbolicIntegers(kExtents));
  RETURN_IF_ERROR(CheckAtLeast(op, kExtents, extents, 0));
  ForgetNegativeSymbols(extents);
  ASSIGN_OR_RETURN(const Dims input, op.RankedShape(kInput));
  const std::optional<Dims> output = Broadcast(input, extents);
  if (!output) {
    return op.Fail(
        "%s has shape %s, which does not broadcast with %s from %s: counted "
        "from the last axis, extents must be equal or 1",
        op.Name(kInput), Shape(input), Shape(extents), op.Name(kExtents));
  }
  RETURN_IF_ERROR(SetShape(op, *output));
  if (CanTrack(op, kInput)) {
    const Region repeated =
        BroadcastRegion(Shape(input).extents(), Shape(*output).extents());
    TrackPositions(op, kInput, repeated.Positions());
  }
  return PostponeUnlessConstant(extents);
}

absl::Status InferBroadcastTo(OpContext& op) {
  RETURN_IF_ERROR(CheckCopies(op, kInput));
  if (op.attrs<BroadcastAttributes>().two_way) return BroadcastBothWays(op);
  ASSIGN_OR_RETURN(const Dims output, ExtentVector(op, 1));
  const Shape& input = op.shape(kInput);
  const int added = static_cast<int>(output.size()) - input.rank();
  bool fits = added >= 0;
  for (int axis = 0; fits && axis < input.rank(); ++axis) {
    fits = !ProvablyDiffer(input[axis], 1) ||
           !ProvablyDiffer(input[axis], output[added + axis]);
  }
  if (!fits) {
    return op.Fail(
        "%s has shape %s, which does not broadcast to %s: counted from the "
        "last axis, each extent must be 1 or the target's",
        op.Name(kInput), input, Shape(output));
  }
  RETURN_IF_ERROR(SetShape(op, output));
  return PostponeUnlessConstant(output);
}

absl::Status InferDilate(OpContext& op) {
  constexpr int kDilations = 1;
  constexpr int kValue = 2;
  RETURN_IF_ERROR(CheckCopies(op, kInput));
  RETURN_IF_ERROR(op.CheckSameType(kValue, kInput));
  RETURN_IF_ERROR(op.CheckOneElement(kValue));
  ASSIGN_OR_RETURN(Dims dims, op.ShapeOfRank(kInput, 1, INT32_MAX));
  ASSIGN_OR_RETURN(const Dims dilations,
                   AxisVector(op, kDilations, dims.size(), kInt32));
  RETURN_IF_ERROR(CheckAtLeast(op, kDilations, dilations, 1));
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    if (dims[axis].is(0) || dilations[axis].is(1)) continue;
    dims[axis] = (dims[axis] - 1) * dilations[axis] + 1;
  }
  RETURN_IF_ERROR(SetShape(op, std::move(dims)));
  return PostponeUnlessConstant(dilations);
}

// Fails unless `divisor` divides `extent`, which `what` describes.
absl::StatusOr<Dim> Divide(const OpContext& op, const char* what, Dim extent,
                           Dim divisor) {
  if (extent.is_constant() && divisor.is_constant() &&
      extent.value() % divisor.value() != 0) {
    return op.Fail(
        "%s has shape %s, and %s, %s, is not a multiple of the block's %s",
        op.Name(kInput), op.shape(kInput), what, extent, divisor);
  }
  return FloorDiv(extent, divisor);
}

struct BatchBlocks {
  Dims dims;
  Dims blocks;
  // The paddings or the crops.
  Dims amounts;

  Dim Margin(size_t i) const { return amounts[2 * i] + amounts[2 * i + 1]; }
};

absl::StatusOr<BatchBlocks> ReadBatchBlocks(OpContext& op) {
  constexpr int kBlocks = 1;
  constexpr int kAmounts = 2;
  RETURN_IF_ERROR(CheckCopiesStrictly(op, kInput));
  BatchBlocks read;
  ASSIGN_OR_RETURN(read.dims, op.ShapeOfRank(kInput, 3, INT32_MAX));
  const int spatial = static_cast<int>(read.dims.size()) - 2;
  ASSIGN_OR_RETURN(read.blocks, AxisVector(op, kBlocks, spatial, kInt32));
  RETURN_IF_ERROR(CheckAtLeast(op, kBlocks, read.blocks, 1));
  ASSIGN_OR_RETURN(read.amounts, AmountPairs(op, kAmounts, spatial, kInt32));
  return read;
}

absl::Status SetBatchBlocksOutput(OpContext& op, const BatchBlocks& read) {
  RETURN_IF_ERROR(SetShape(op, read.dims));
  RETURN_IF_ERROR(PostponeUnlessConstant(read.blocks));
  return PostponeUnlessConstant(read.amounts);
}

absl::Status InferSpaceToBatch(OpContext& op) {
  ASSIGN_OR_RETURN(BatchBlocks read, ReadBatchBlocks(op));
  read.dims[0] = read.dims[0] * Product(read.blocks);
  for (size_t i = 0; i < read.blocks.size(); ++i) {
    Dim& extent = read.dims[i + 1];
    ASSIGN_OR_RETURN(extent, Divide(op, "a padded extent",
                                    extent + read.Margin(i), read.blocks[i]));
  }
  return SetBatchBlocksOutput(op, read);
}

absl::Status InferBatchToSpace(OpContext& op) {
  ASSIGN_OR_RETURN(BatchBlocks read, ReadBatchBlocks(op));
  ASSIGN_OR_RETURN(read.dims[0],
                   Divide(op, "its batch", read.dims[0], Product(read.blocks)));
  for (size_t i = 0; i < read.blocks.size(); ++i) {
    const Dim uncropped = read.dims[i + 1] * read.blocks[i];
    read.dims[i + 1] = uncropped - read.Margin(i);
    if (read.dims[i + 1].value_or(0) < 0) {
      return op.Fail("%s crops %s elements from axis %d, which has only %s",
                     op.Name(2), read.Margin(i), i + 1, uncropped);
    }
  }
  return SetBatchBlocksOutput(op, read);
}

absl::StatusOr<Dim> BlockSize(const OpContext& op) {
  const int size = op.attrs<BlockAttributes>().block_size;
  if (size > 0) return Dim(size);
  return op.Fail("the block size is %d but must be above 0", size);
}

struct ImageAxes {
  int height;
  int width;
  int channels;
};

ImageAxes ImageAxesOf(const OpContext& op) {
  return op.attrs<BlockAttributes>().channels_first ? ImageAxes{2, 3, 1}
                                                    : ImageAxes{1, 2, 3};
}

absl::Status InferSpaceToDepth(OpContext& op) {
  const auto [height, width, channels] = ImageAxesOf(op);
  ASSIGN_OR_RETURN(const Dim block, BlockSize(op));
  ASSIGN_OR_RETURN(Dims dims, op.ShapeOfRank(kInput, 4));
  ASSIGN_OR_RETURN(dims[height], Divide(op, "its height", dims[height], block));
  ASSIGN_OR_RETURN(dims[width], Divide(op, "its width", dims[width], block));
  dims[channels] = dims[channels] * block * block;
  return SetOutputLike(op, kInput, std::move(dims));
}

absl::Status InferDepthToSpace(OpContext& op) {
  const auto [height, width, channels] = ImageAxesOf(op);
  ASSIGN_OR_RETURN(const Dim block, BlockSize(op));
  ASSIGN_OR_RETURN(Dims dims, op.ShapeOfRank(kInput, 4));
  ASSIGN_OR_RETURN(dims[channels],
                   Divide(op, "its depth", dims[channels], block * block));
  dims[height] = dims[height] * block;
  dims[width] = dims[width] * block;
  return SetOutputLike(op, kInput, std::move(dims));
}

absl::Status InferMatrixDiag(OpContext& op) {
  RETURN_IF_ERROR(CheckCopies(op, kInput));
  ASSIGN_OR_RETURN(Dims dims, op.ShapeOfRank(kInput, 1, INT32_MAX));
  dims.push_back(dims.back());
  return SetShape(op, std::move(dims));
}

absl::Status InferMatrixSetDiag(OpContext& op) {
  constexpr int kDiagonals = 1;
  RETURN_IF_ERROR(op.CheckSameType(kDiagonals, kInput));
  RETURN_IF_ERROR(SetOutputLike(op, kInput, op.shape(kInput)));
  RETURN_IF_ERROR(CheckSameQuantization(op, kDiagonals));
  ASSIGN_OR_RETURN(Dims dims, op.ShapeOfRank(kInput, 2, INT32_MAX));
  const Dim columns = dims.back();
  dims.pop_back();
  dims.back() = dims.back().is_constant() && columns.is_constant()
                    ? Dim(std::min(dims.back().value(), columns.value()))
                    : Dim();
  return CheckShape(op, kDiagonals, dims, "one diagonal for each matrix");
}

constexpr OpDefinition kOps[] = {
    {OpKind::kTranspose, InferTranspose},
    {OpKind::kReverse, InferReverse},
    {OpKind::kReverseSequence, InferReverseSequence},
    {OpKind::kTile, InferTile},
    {OpKind::kBroadcastTo, InferBroadcastTo},
    {OpKind::kDilate, InferDilate},
    {OpKind::kSpaceToBatch, InferSpaceToBatch},
    {OpKind::kBatchToSpace, InferBatchToSpace},
    {OpKind::kSpaceToDepth, InferSpaceToDepth},
    {OpKind::kDepthToSpace, InferDepthToSpace},
    {OpKind::kMatrixDiag, InferMatrixDiag},
    {OpKind::kMatrixSetDiag, InferMatrixSetDiag},
};

}  // namespace

std::span<const OpDefinition> MovementOps() { return kOps; }

}  // namespace assay
