#include "validator/targets/features.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/text.h"
#include "validator/ir/attributes/convolution.h"
#include "validator/ir/attributes/indexing.h"
#include "validator/ir/attributes/movement.h"
#include "validator/ir/attributes/recurrent.h"
#include "validator/ir/attributes/resize.h"
#include "validator/ir/attributes/weighted_layer.h"

namespace assay {
namespace {

// An LSTM may lack the weights of its input gate, but not of this one.
constexpr int kLstmGate = lstm::kForgetGate;

}  // namespace

const Tensor& WeightsOf(const NodeView& op) {
  switch (op.kind()) {
    case OpKind::kLstm:
    case OpKind::kBidirectionalLstm:
      return op.input(lstm::kWeights + kLstmGate);
    case OpKind::kBasicLstm:
      return op.input(basic_lstm::kWeights);
    default:
      return op.input(kLayerWeights);
  }
}

const Tensor& DataOf(const NodeView& op) {
  static const Tensor& none = *new Tensor;
  switch (op.kind()) {
    // Their first input is an index, a shape or a condition.
    case OpKind::kEmbeddingLookup:
    case OpKind::kFill:
    case OpKind::kScatterNd:
    case OpKind::kSelect:
    case OpKind::kSortedLookup:
    case OpKind::kSparseToDense:
      return op.output();
    default:
      return op.has_input(0) ? op.input(0) : none;
  }
}

std::string OperatorName(const Origin& origin) {
  return origin.custom ? "the custom operator " + Quote(origin.type)
                       : std::string(origin.type);
}

bool Feature::IsIn(const NodeView& op) const {
  return data_types.contains(DataOf(op).dtype) &&
         (holds == nullptr || holds(op));
}

std::string Feature::Describe(const NodeView& op) const {
  return absl::StrCat(OperatorName(op.node().origin), " with ",
                      phrase != nullptr
                          ? phrase
                          : absl::StrCat(TypeName(DataOf(op).dtype), " data"));
}

bool ChangesType(const NodeView& op) {
  return DataOf(op).dtype != op.output().dtype;
}

bool IsDilated(const NodeView& op) {
  return std::ranges::any_of(
      op.attrs<ConvAttributes>().window.axes,
      [](const WindowAxis& axis) { return axis.dilation != 1; });
}

bool IsGrouped(const NodeView& op) {
  const Dims& input = op.input(kLayerInput).shape.dims();
  const Dims& filter = op.input(kLayerWeights).shape.dims();
  if (const auto& conv = op.attrs<ConvAttributes>(); conv.groups != 0) {
    // With one channel in each group it is depthwise, another operation.
    const int depth = conv.filter_axes().input;
    return conv.groups > 1 && depth < std::ssize(filter) &&
           ProvablyDiffer(filter[depth], 1);
  }
  return !input.empty() && !filter.empty() &&
         ProvablyDiffer(input.back(), filter.back());
}

bool IsHybrid(const NodeView& op) {
  return kFloatTypes.contains(DataOf(op).dtype) &&
         kIntegerTypes.contains(WeightsOf(op).dtype);
}

bool HasPerAxisWeights(const NodeView& op) {
  return WeightsOf(op).quantization.per_axis();
}

bool HasBatchAxes(const NodeView& gather) {
  return gather.attrs<GatherAttributes>().batch_axes != 0;
}

bool HasCornerMode(const NodeView& resize) {
  const auto& attributes = resize.attrs<ResizeAttributes>();
  return attributes.align_corners || attributes.half_pixel;
}

bool HasEllipsisOrNewAxis(const NodeView& strided_slice) {
  const auto& attributes = strided_slice.attrs<StridedSliceAttributes>();
  return attributes.ellipsis_mask != 0 || attributes.new_axis_mask != 0;
}

bool IsBasicLstm(const NodeView& lstm) {
  return lstm.kind() == OpKind::kBasicLstm;
}

bool HasDiagonalRecurrence(const NodeView& lstm) {
  return lstm.input(lstm::kRecurrentWeights + kLstmGate).shape.rank() == 1;
}

bool HasUnusualPerAxisScales(const Tensor& tensor) {
  const Quantization& quantization = tensor.quantization;
  if (!quantization.per_axis() || kIndexTypes.contains(tensor.dtype) ||
      kFloatTypes.contains(tensor.dtype)) {
    return false;
  }
  return tensor.dtype != DataType::kInt8 ||
         std::ranges::any_of(quantization.zero_points,
                             [](int64_t point) { return point != 0; });
}

bool SameQuantization(const Tensor& a, const Tensor& b) {
  return !kIntegerTypes.contains(a.dtype) ||
         (a.quantization.scales == b.quantization.scales &&
          a.quantization.zero_points == b.quantization.zero_points);
}

}  // namespace assay
