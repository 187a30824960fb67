#include "validator/targets/onnx_features.h"

#include <algorithm>
#include <optional>

#include "validator/ir/attributes/convolution.h"
#include "validator/ir/attributes/gated_recurrent.h"
#include "validator/ir/attributes/linear_quantization.h"
#include "validator/ir/attributes/movement.h"
#include "validator/ir/attributes/normalization.h"
#include "validator/ir/attributes/pooling.h"
#include "validator/ir/attributes/resample.h"
#include "validator/ir/attributes/weighted_layer.h"
#include "validator/ir/elements.h"

namespace assay {
namespace {

// Of an input that is a constant of one element.
std::optional<double> ScalarOf(const NodeView& op, int i) {
  if (!op.has_input(i)) return std::nullopt;
  const Tensor& input = op.input(i);
  if (!input.is_constant() || input.sparsity != nullptr ||
      !input.shape.ElementCount().is(1)) {
    return std::nullopt;
  }
  return LoadNumber(input.dtype, input.data.data(), 0);
}

}  // namespace

bool HasGroups(const NodeView& convolution) {
  return convolution.attrs<ConvAttributes>().groups > 1;
}

bool IsDilatedPool(const NodeView& pool) {
  return std::ranges::any_of(
      pool.attrs<PoolAttributes>().window.axes,
      [](const WindowAxis& axis) { return axis.dilation != 1; });
}

bool GivesIndices(const NodeView& pool) {
  return pool.output_count() > 1 && pool.node().outputs[1] != kNoTensor;
}

bool AveragesPadding(const NodeView& pool) {
  const auto& attributes = pool.attrs<PoolAttributes>();
  const auto pads = [](const WindowAxis& axis) {
    return axis.pad_before != 0 || axis.pad_after != 0;
  };
  return attributes.average_over != AverageOver::kInput &&
         (attributes.window.same_padding ||
          std::ranges::any_of(attributes.window.axes, pads));
}

bool HasBatchedWeights(const NodeView& product) {
  return product.input(kLayerWeights).shape.rank() > 2;
}

bool IsOffLastAxis(const NodeView& softmax) {
  const Shape& input = softmax.input(0).shape;
  return input.has_rank() &&
         !softmax.attrs<SoftmaxAttributes>().IsAlongLastAxis(input);
}

bool IsNotEuclidean(const NodeView& norm) {
  return norm.attrs<L2NormAttributes>().order != 2;
}

bool HasUnusualBounds(const NodeView& clip) {
  const std::optional<double> low = ScalarOf(clip, 1);
  const std::optional<double> high = ScalarOf(clip, 2);
  if (low == 0) return clip.has_input(2) && high != 6;
  return low != -1 || high != 1;
}

bool Broadcasts(const NodeView& op) {
  for (int i = 0; i < op.input_count(); ++i) {
    if (ProvablyDiffer(op.input(i).shape, op.output().shape)) return true;
  }
  return false;
}

bool HasSeveralScales(const NodeView& op) {
  const Shape& scale = op.input(LinearQuantizationAttributes::kScale).shape;
  return scale.ElementCount().value_or(1) > 1;
}

bool TakesNearest(const NodeView& resize) {
  return resize.attrs<ResampleAttributes>().filter ==
         ResampleAttributes::kNearest;
}

bool MovesCorners(const NodeView& resize) {
  return resize.attrs<ResampleAttributes>().mapping !=
         ResampleAttributes::kAsymmetric;
}

bool IsElaborate(const NodeView& resize) {
  const auto& attributes = resize.attrs<ResampleAttributes>();
  return attributes.filter == ResampleAttributes::kCubic ||
         attributes.antialias ||
         attributes.mapping == ResampleAttributes::kCrop;
}

bool PadsWithValue(const NodeView& pad) {
  return pad.has_input(2) && ScalarOf(pad, 2) != 0;
}

bool PadsByReflection(const NodeView& pad) {
  return pad.attrs<PadAttributes>().mode == PadMode::kReflect;
}

bool PadsByEdgeOrWrap(const NodeView& pad) {
  return !PadsByReflection(pad) &&
         pad.attrs<PadAttributes>().mode != PadMode::kConstant;
}

bool HasSequenceLengths(const NodeView& recurrent) {
  return recurrent.has_input(GatedRecurrentAttributes::kLengths);
}

bool RunsBackward(const NodeView& recurrent) {
  return recurrent.attrs<GatedRecurrentAttributes>().direction !=
         GatedRecurrentAttributes::Direction::kForward;
}

}  // namespace assay
