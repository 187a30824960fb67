#include "validator/batching/free_axes.h"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "validator/batching/whole_axes.h"
#include "validator/ir/attributes/attention.h"
#include "validator/ir/attributes/elementwise.h"
#include "validator/ir/attributes/gated_recurrent.h"
#include "validator/ir/attributes/indexing.h"
#include "validator/ir/attributes/linear_algebra.h"
#include "validator/ir/attributes/linear_quantization.h"
#include "validator/ir/attributes/matrix.h"
#include "validator/ir/attributes/movement.h"
#include "validator/ir/attributes/normalization.h"
#include "validator/ir/attributes/reduction.h"
#include "validator/ir/attributes/scatter.h"
#include "validator/ir/attributes/shape.h"
#include "validator/ir/attributes/standardization.h"
#include "validator/ir/einsum.h"

namespace assay {
namespace {

int FromFront(int64_t axis, int rank) {
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

// One axis of one input. Each method is a way in which operators treat axes.
class InputAxis {
 public:
  InputAxis(OpContext& op, int input, int axis)
      : op_(op),
        input_(input),
        axis_(axis),
        rank_(op.shape(input).rank()),
        output_rank_(op.outputs()[0].shape.rank()) {}

  int InOutput() const {
    switch (op_.kind()) {
      case OpKind::kUnary:
      case OpKind::kClip:
      case OpKind::kBucketize:
      case OpKind::kCast:
      case OpKind::kQuantize:
      case OpKind::kDequantize:
      case OpKind::kFakeQuantize:
      case OpKind::kZerosLike:
      case OpKind::kDropout:
        return KeptIf(true);
      case OpKind::kBinary:
      case OpKind::kSum:
        return Broadcast();
      case OpKind::kSelect:
        return op_.attrs<SelectAttributes>().broadcasts ? Broadcast() : axis_;
      case OpKind::kBroadcastTo:
        return input_ == 0 ? Broadcast() : kNotFree;
      case OpKind::kTableFind:
        return input_ == 1 ? axis_ : kNotFree;

      case OpKind::kConv:
      case OpKind::kTransposeConv:
      case OpKind::kIntegerConv:
      case OpKind::kPool:
      case OpKind::kResize:
      case OpKind::kSpaceToDepth:
      case OpKind::kDepthToSpace:
      case OpKind::kGroupNorm:
      case OpKind::kEmbeddingLookup:
        return KeptIf(axis_ == 0);
      case OpKind::kBatchNorm:
        return KeptIf(axis_ == 0 && !op_.attrs<BatchNormAttributes>().training);
      case OpKind::kGridSample:
        return axis_ == 0 ? 0 : kNotFree;
      case OpKind::kTriangle:
        return KeptIf(axis_ < rank_ - 2);

      case OpKind::kSoftmax:
      case OpKind::kLogSoftmax:
      case OpKind::kHardmax:
        return Softmax();
      case OpKind::kL2Norm:
        return KeptIf(!Is(op_.attrs<L2NormAttributes>().axis));
      case OpKind::kLocalResponseNorm:
        return KeptIf(!Is(op_.attrs<LocalResponseNormAttributes>().axis));
      case OpKind::kTopK:
        return KeptIf(!Is(op_.attrs<TopKAttributes>().axis));
      case OpKind::kLayerNorm:
        return LayerNorm();
      case OpKind::kMeanVarianceNorm:
        return KeptIf(IsUnlisted(op_.attrs<MeanVarianceNormAttributes>().axes));
      case OpKind::kCumSum:
      case OpKind::kSplit:
      case OpKind::kReverse:
        return KeptIf(IsUnlisted(ListedAxes()));
      case OpKind::kReduce:
      case OpKind::kArgReduce:
        return Reduced();
      case OpKind::kQuantizeLinear:
      case OpKind::kDequantizeLinear:
        return KeptIf(op_.shape(1).ElementCount().is(1) ||
                      (op_.shape(1).rank() == 1 &&
                       !Is(op_.attrs<LinearQuantizationAttributes>().axis)));

      case OpKind::kPad:
      case OpKind::kSlice:
      case OpKind::kAxisSlice:
      case OpKind::kResample:
      case OpKind::kTile:
        return KeptIf(input_ == 0 && LeavesWhole(op_, axis_));
      case OpKind::kStridedSlice:
        return StridedSlice();
      case OpKind::kConcat:
        return Is(op_.attrs<AxisAttributes>().axis) ? kNotFree : axis_;
      case OpKind::kStack:
        return BesideNew(op_.attrs<AxisAttributes>().axis);
      case OpKind::kOneHot:
        return input_ == 0 ? BesideNew(op_.attrs<OneHotAttributes>().axis)
                           : kNotFree;
      case OpKind::kUnstack:
        return Without({op_.attrs<AxisAttributes>().axis});
      case OpKind::kTranspose:
        return Transposed();
      case OpKind::kGather:
        return Gather();
      case OpKind::kGatherNd:
        return GatherNd();
      case OpKind::kGatherElements:
        return input_ == 0 && Is(op_.attrs<ScatterAttributes>().axis) ? kNotFree
                                                                      : axis_;

      case OpKind::kMatMul:
        return Product(op_.attrs<MatMulAttributes>());
      case OpKind::kGemm:
        return input_ == 2 ? Broadcast()
                           : Product(op_.attrs<GemmAttributes>().product);
      case OpKind::kIntegerMatMul:
        return IntegerProduct();
      case OpKind::kEinsum:
        return Einsum();
      case OpKind::kAttention:
        return Attention();
      case OpKind::kRotaryEmbedding:
        return Rotary();
      case OpKind::kGatedRecurrent:
        return Recurrent();
      default:
        return kNotFree;
    }
  }

 private:
  bool Is(int64_t axis) const { return FromFront(axis, rank_) == axis_; }

  // An empty list may stand for all axes.
  bool IsUnlisted(const std::vector<int64_t>& axes) const {
    return !axes.empty() &&
           std::ranges::none_of(axes, [&](int64_t axis) { return Is(axis); });
  }

  // Those of the second input. Empty if they are not known.
  std::vector<int64_t> ListedAxes() const {
    if (!op_.has_input(1)) return {};
    return op_.Integers(1).value_or(std::vector<int64_t>());
  }

  // Where the other inputs are parameters.
  int KeptIf(bool is_free) const {
    return input_ == 0 && is_free ? axis_ : kNotFree;
  }

  int Broadcast() const { return axis_ + output_rank_ - rank_; }

  int BesideNew(int axis) const {
    return axis_ + (FromFront(axis, output_rank_) <= axis_ ? 1 : 0);
  }

  int Without(const std::vector<int64_t>& axes) const {
    if (input_ != 0 || !IsUnlisted(axes)) return kNotFree;
    int position = 0;
    for (int axis = 0; axis < axis_; ++axis)
      position += InputAxis(op_, input_, axis).IsUnlisted(axes) ? 1 : 0;
    return position;
  }

  int Reduced() const {
    return output_rank_ == rank_ ? KeptIf(IsUnlisted(ListedAxes()))
                                 : Without(ListedAxes());
  }

  int Softmax() const {
    const auto& attrs = op_.attrs<SoftmaxAttributes>();
    return KeptIf(attrs.flatten ? axis_ < FromFront(attrs.axis, rank_)
                                : !Is(attrs.axis));
  }

  int LayerNorm() const {
    const int first =
        FromFront(op_.attrs<LayerNormAttributes>().axis, output_rank_);
    return Broadcast() < first ? Broadcast() : kNotFree;
  }

  // Masks add and drop axes, so this one is known by its extent.
  int StridedSlice() const {
    if (input_ != 0 || !LeavesWhole(op_, axis_)) return kNotFree;
    const Dims& output = op_.outputs()[0].shape.dims();
    const Dim extent = op_.shape(0)[axis_];
    if (std::ranges::count(output, extent) != 1) return kNotFree;
    return static_cast<int>(std::ranges::find(output, extent) - output.begin());
  }

  int Transposed() const {
    if (input_ != 0) return kNotFree;
    if (!op_.has_input(1)) return rank_ - 1 - axis_;
    const std::vector<int64_t> order = ListedAxes();
    const auto found =
        std::ranges::find_if(order, [&](int64_t axis) { return Is(axis); });
    return found == order.end() ? kNotFree
                                : static_cast<int>(found - order.begin());
  }

  int Gather() const {
    const auto& attrs = op_.attrs<GatherAttributes>();
    const int indexed = FromFront(attrs.axis, op_.shape(0).rank());
    const int shared = FromFront(attrs.batch_axes, op_.shape(1).rank());
    if (input_ == 1) return axis_ < shared ? axis_ : indexed + axis_ - shared;
    if (axis_ == indexed) return kNotFree;
    return axis_ < indexed ? axis_ : Broadcast();
  }

  int GatherNd() const {
    const int free_axes =
        input_ == 0 ? op_.attrs<GatherNdAttributes>().batch_axes : rank_ - 1;
    return axis_ < free_axes ? axis_ : kNotFree;
  }

  int Product(const MatMulAttributes& attrs) const {
    if (input_ > 1 || rank_ < 2) return kNotFree;
    // A vector adds no axis to the output.
    const bool by_vector = op_.shape(1 - input_).rank() < 2;
    if (axis_ < rank_ - 2) return by_vector ? axis_ : Broadcast();
    const bool sums_last = input_ == 0 ? !attrs.transpose_a : attrs.transpose_b;
    if ((axis_ == rank_ - 1) == sums_last) return kNotFree;
    return output_rank_ - (input_ == 0 && !by_vector ? 2 : 1);
  }

  // A scale or a zero point may go with a row or a column.
  int IntegerProduct() const {
    using Operands = IntegerLayerOperands;
    const auto is_single = [&](int operand) {
      return !op_.has_input(operand) || op_.shape(operand).ElementCount().is(1);
    };
    const bool input_is_uniform = is_single(Operands::kInputZeroPoint) &&
                                  is_single(Operands::kInputScale);
    const bool weights_are_uniform = is_single(Operands::kWeightZeroPoint) &&
                                     is_single(Operands::kWeightScale) &&
                                     !op_.has_input(Operands::kBias);
    const bool is_computed_weights =
        input_ == Operands::kWeights && !op_.input(input_).is_constant();
    if (!input_is_uniform || (is_computed_weights && !weights_are_uniform))
      return kNotFree;
    return Product(op_.attrs<MatMulAttributes>());
  }

  int Einsum() const {
    const auto& terms = op_.attrs<EinsumAttributes>();
    const Labels own = AxisLabels(terms.inputs[input_], rank_);
    const Labels output = AxisLabels(terms.output, output_rank_);
    const auto found = std::ranges::find(output, own[axis_]);
    if (found == output.end()) return kNotFree;
    // A diagonal pairs the axis with another of the same input.
    return std::ranges::count(own, own[axis_]) > 1
               ? kNotFree
               : static_cast<int>(found - output.begin());
  }

  int Attention() const {
    constexpr int kRankOfScores = 4;
    const bool has_batch =
        input_ != AttentionAttributes::kMask || rank_ == kRankOfScores;
    return has_batch && axis_ == 0 ? 0 : kNotFree;
  }

  int Rotary() const {
    using Attributes = RotaryEmbeddingAttributes;
    const bool is_table =
        op_.has_input(Attributes::kPositions) &&
        (input_ == Attributes::kCosines || input_ == Attributes::kSines);
    return !is_table && axis_ == 0 ? 0 : kNotFree;
  }

  int Recurrent() const {
    using Attributes = GatedRecurrentAttributes;
    const bool batch_major = op_.attrs<Attributes>().batch_major;
    const bool has_batch = input_ == Attributes::kInput ||
                           input_ == Attributes::kFirstHidden ||
                           input_ == Attributes::kFirstCell;
    if (input_ != Attributes::kLengths &&
        !(has_batch && axis_ == (batch_major ? 0 : 1)))
      return kNotFree;
    return batch_major ? 0 : 2;
  }

  OpContext& op_;
  const int input_;
  const int axis_;
  const int rank_;
  const int output_rank_;
};

}  // namespace

int OutputAxisOf(OpContext& op, int input, int axis) {
  return InputAxis(op, input, axis).InOutput();
}

int SameAxisIn(const OpContext& op, int output, int axis) {
  if (output == 0) return axis;
  // A pool's indices count through the whole input.
  if (op.kind() == OpKind::kPool) return kNotFree;
  // The last states have no axis of steps.
  return op.kind() == OpKind::kGatedRecurrent ? std::max(axis - 1, 0) : axis;
}

int ExtentsOperandOf(OpKind kind) {
  switch (kind) {
    case OpKind::kFill:
      return 0;
    case OpKind::kReshape:
    case OpKind::kBroadcastTo:
    case OpKind::kTile:
      return 1;
    case OpKind::kSlice:
      return 2;
    case OpKind::kTransposeConv:
    case OpKind::kResample:
      return 3;
    default:
      return -1;
  }
}

}  // namespace assay
