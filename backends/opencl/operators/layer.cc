#include "backends/opencl/operators/layer.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <string_view>
#include <utility>

#include "backends/opencl/opencl_backend.h"
#include "backends/opencl/operators/common.h"
#include "backends/reference/copy.h"
#include "backends/reference/layer_parameters.h"
#include "backends/reference/linear_quantization.h"
#include "base/half.h"
#include "validator/ir/attributes/convolution.h"
#include "validator/ir/attributes/linear_quantization.h"
#include "validator/ir/attributes/matrix.h"
#include "validator/ir/attributes/weighted_layer.h"
#include "validator/ir/elements.h"

namespace assay::opencl {
namespace {

using Integer = IntegerLayerOperands;
using Elements = ProductKernels::Elements;

constexpr float kLargestHalf = 65504;
constexpr int kScales[] = {Integer::kInputScale, Integer::kWeightScale,
                           Integer::kOutputScale};

bool IsIntegerLayer(const NodeView& node) {
  return node.kind() == OpKind::kIntegerConv ||
         node.kind() == OpKind::kIntegerMatMul;
}

bool IsAbsentOr(const NodeView& node, int input, DataType type) {
  return !node.has_input(input) || node.input(input).dtype == type;
}

bool HasAtMostOneElement(const NodeView& node, int input) {
  return !node.has_input(input) || node.input(input).shape.ElementCount().is(1);
}

absl::Status SupportsIntegerLayer(const NodeView& node) {
  const Tensor& weights = node.input(Integer::kWeights);
  if (!kEightBitTypes.contains(node.input(Integer::kInput).dtype) ||
      !kEightBitTypes.contains(weights.dtype) ||
      kMinifloatTypes.contains(node.output().dtype)) {
    return Decline("it takes only integers");
  }
  for (const int input : {Integer::kInputScale, Integer::kWeightScale,
                          Integer::kOutputScale, Integer::kOutputZeroPoint}) {
    if (node.has_input(input) && !node.input(input).is_constant()) {
      return Decline("it takes only constant scales and output zero point");
    }
  }
  if (!HasAtMostOneElement(node, Integer::kInputScale) ||
      !HasAtMostOneElement(node, Integer::kInputZeroPoint)) {
    return Decline("it takes one scale and zero point for the input");
  }
  for (const int input : {Integer::kWeightScale, Integer::kWeightZeroPoint}) {
    if (HasAtMostOneElement(node, input)) continue;
    const Shape& shape = node.input(input).shape;
    if (!shape.is_static() || shape.rank() != 1) {
      return Decline("it takes the weights' scales and zero points as vectors");
    }
  }
  return absl::OkStatus();
}

bool HasUsableTypes(const NodeView& node) {
  const DataType input = node.input(kLayerInput).dtype;
  const Tensor& weights = node.input(kLayerWeights);
  const bool floats = input == DataType::kFloat32 &&
                      node.output().dtype == input &&
                      IsAbsentOr(node, kLayerBias, input);
  switch (ArithmeticOf(node)) {
    case LayerArithmetic::kFloat:
      return floats && weights.dtype == input;
    case LayerArithmetic::kHybrid:
      return floats && kEightBitTypes.contains(weights.dtype);
    case LayerArithmetic::kQuantized:
      return kEightBitTypes.contains(input) &&
             kEightBitTypes.contains(weights.dtype) &&
             kEightBitTypes.contains(node.output().dtype) &&
             IsAbsentOr(node, kLayerBias, DataType::kInt32);
    case LayerArithmetic::kPlainInteger:
      return input == DataType::kInt8 && weights.dtype == input &&
             node.output().dtype == DataType::kInt32;
    case LayerArithmetic::kBlockwise:
      break;
  }
  return false;
}

// Of a hybrid kConv, as far as they decide how its input is quantized. 0 if
// that is open.
int64_t HybridGroups(const NodeView& node) {
  if (node.kind() != OpKind::kConv ||
      node.attrs<ConvAttributes>().filter_layout == FilterLayout::kDepthwise) {
    return 1;
  }
  const Shape& input = node.input(kLayerInput).shape;
  if (!input.has_rank()) return 0;
  const Dim channels = input.dims().back();
  const Dim depth = node.input(kLayerWeights).shape.dims().back();
  if (!channels.is_constant() || !depth.is_constant()) return 0;
  return channels.value() / std::max<int64_t>(depth.value(), 1);
}

unsigned SignBitOf(const Tensor& tensor) {
  return tensor.dtype == DataType::kInt8 ? kSignBit : 0;
}

bool AllowsFloat16() {
  const char* value = std::getenv(kFloat16Variable);
  return value != nullptr && std::string_view(value) == "1";
}

// A weight beyond the range of a half would turn into an infinity.
bool FitsHalves(const Tensor& weights) {
  if (!weights.is_constant() || weights.dtype != DataType::kFloat32) {
    return false;
  }
  for (size_t i = 0; i < weights.data.size() / sizeof(float); ++i) {
    if (std::abs(LoadUnaligned<float>(weights.data.data(), i)) > kLargestHalf) {
      return false;
    }
  }
  return true;
}

std::vector<std::byte> Reordered(const Tensor& weights,
                                 std::span<const int64_t> order) {
  std::vector<std::byte> bytes(weights.data.size());
  if (bytes.empty()) return bytes;
  const Extents dims = weights.shape.extents();
  const Region region = Region::Whole(dims).Permuted(order);
  reference::Extract(
      {.dtype = weights.dtype,
       .dims = dims,
       .data = const_cast<std::byte*>(weights.data.data())},
      region,
      {.dtype = weights.dtype, .dims = region.extents, .data = bytes.data()});
  return bytes;
}

std::vector<Float16> ToHalves(ByteSpan floats) {
  std::vector<Float16> halves(floats.size() / sizeof(float));
  for (size_t i = 0; i < halves.size(); ++i) {
    halves[i] = static_cast<Float16>(LoadUnaligned<float>(floats.data(), i));
  }
  return halves;
}

}  // namespace

absl::Status Layer::Supports(const NodeView& node) {
  if (IsIntegerLayer(node)) return SupportsIntegerLayer(node);
  if (!HasUsableTypes(node)) {
    return Decline("it takes float32 and 8 bits, and no blocks of scales");
  }
  if (ArithmeticOf(node) == LayerArithmetic::kHybrid &&
      HybridGroups(node) == 0) {
    return Decline("it needs to know the input's channels ahead");
  }
  const Epilogue epilogue = reference::LayerEpilogue(node);
  if (epilogue.function && !ToLayerFunction(*epilogue.function)) {
    return Decline("it does not fuse that function");
  }
  return SupportsActivation(reference::LayerActivation(node));
}

absl::StatusOr<Layer> Layer::Compile(const NodeView& node,
                                     std::vector<int64_t> order,
                                     Device& device) {
  const Tensor& weights = node.input(kLayerWeights);
  const bool halves = AllowsFloat16() && FitsHalves(weights);
  const Elements floats = halves ? Elements::kHalfWeights : Elements::kFloats;
  Layer layer;
  if (weights.is_constant()) layer.order_ = std::move(order);
  ASSIGN_OR_RETURN(
      layer.kernels_,
      ProductKernels::Build(device, weights.dtype == DataType::kFloat32
                                        ? floats
                                        : Elements::kBytes));
  ASSIGN_OR_RETURN(layer.tensors_.input, PlaceInput(node, kLayerInput, device));
  RETURN_IF_ERROR(layer.PlaceWeights(node, halves, device));
  layer.tensors_.output = Output{0};
  layer.pattern_.input.sign_bit = SignBitOf(node.input(kLayerInput));
  layer.pattern_.weights.sign_bit = SignBitOf(weights);

  if (IsIntegerLayer(node)) {
    RETURN_IF_ERROR(layer.CompileInteger(node, device));
  } else if (ArithmeticOf(node) == LayerArithmetic::kQuantized) {
    RETURN_IF_ERROR(layer.CompileQuantized(node, device));
  } else if (ArithmeticOf(node) == LayerArithmetic::kHybrid) {
    RETURN_IF_ERROR(layer.CompileHybrid(node, device));
  } else if (ArithmeticOf(node) == LayerArithmetic::kFloat) {
    RETURN_IF_ERROR(layer.CompileReal(node, device));
  } else {
    layer.pattern_.output.finish = kFinishSum;
  }
  return layer;
}

absl::Status Layer::PlaceWeights(const NodeView& node, bool as_halves,
                                 Device& device) {
  const Tensor& weights = node.input(kLayerWeights);
  tensors_.weights = Input{kLayerWeights};
  if (!weights.is_constant()) return absl::OkStatus();
  std::vector<int64_t> layout = order_;
  for (const int64_t extent : weights.shape.extents()) layout.push_back(extent);
  layout.push_back(as_halves);
  ASSIGN_OR_RETURN(tensors_.weights,
                   device.Share(weights.data, std::move(layout), [&] {
                     const auto bytes = Reordered(weights, order_);
                     return as_halves ? device.Upload(ToHalves(bytes))
                                      : device.Upload(bytes);
                   }));
  return absl::OkStatus();
}

absl::Status Layer::CompileReal(const NodeView& node, Device& device) {
  ProductResult& output = pattern_.output;
  if (const auto function = reference::LayerEpilogue(node).function) {
    output.function = *ToLayerFunction(*function);
  }
  const reference::FloatRange clamp = reference::LayerClamp(node);
  output.function.min = clamp.min;
  output.function.max = clamp.max;
  if (node.kind() == OpKind::kGemm) {
    output.alpha = node.attrs<GemmAttributes>().alpha;
    output.beta = node.attrs<GemmAttributes>().beta;
  }
  if (output.beta != 0) {
    RETURN_IF_ERROR(PlaceOptional(node, kLayerBias, device, tensors_.bias));
  }
  if (!reference::HasResidual(node)) return absl::OkStatus();
  return PlaceOptional(node, kLayerResidual, device, tensors_.residual);
}

absl::Status Layer::CompileHybrid(const NodeView& node, Device& device) {
  std::vector<ChannelScale> scales;
  const Quantization& weights = node.input(kLayerWeights).quantization;
  for (size_t i = 0; i < std::max<size_t>(weights.scales.size(), 1); ++i) {
    scales.push_back({.scale = weights.scale(i)});
  }
  RETURN_IF_ERROR(UploadScales(scales, device));
  ASSIGN_OR_RETURN(quantizer_,
                   RowQuantizer::Build(device, reference::HasAsymmetricRows(
                                                   node, HybridGroups(node))));
  return CompileReal(node, device);
}

absl::Status Layer::CompileQuantized(const NodeView& node, Device& device) {
  const Quantization& weights = node.input(kLayerWeights).quantization;
  const reference::Requantization requantization = reference::RequantizationOf(
      node, std::max<int64_t>(std::ssize(weights.scales), 1));
  const bool in_float = !requantization.scales.empty();
  std::vector<ChannelScale> scales(requantization.multipliers.size());
  for (size_t i = 0; i < scales.size(); ++i) {
    scales[i] = {ToFixed(requantization.multipliers[i]),
                 in_float ? requantization.scales[i] : 0};
  }
  pattern_.input.zero_point = node.input(kLayerInput).quantization.zero_point();
  pattern_.weights.zero_point = weights.zero_point();
  pattern_.output.finish = in_float ? kFinishFloatScale : kFinishFixedPoint;
  pattern_.output.range = {.zero_point = requantization.zero_point,
                           .min = static_cast<int>(requantization.clamp.min),
                           .max = static_cast<int>(requantization.clamp.max)};
  RETURN_IF_ERROR(UploadScales(scales, device));
  return PlaceOptional(node, kLayerBias, device, tensors_.bias);
}

absl::Status Layer::CompileInteger(const NodeView& node, Device& device) {
  RETURN_IF_ERROR(PlaceOptional(node, Integer::kInputZeroPoint, device,
                                tensors_.input_zeros));
  RETURN_IF_ERROR(PlaceOptional(node, Integer::kWeightZeroPoint, device,
                                tensors_.weight_zeros));
  pattern_.weights.zero_step =
      HasAtMostOneElement(node, Integer::kWeightZeroPoint) ? 0 : 1;
  pattern_.output.finish = kFinishSum;
  if (!node.has_input(Integer::kOutputScale)) return absl::OkStatus();

  const auto number = [&](int input, int64_t index = 0) {
    const Tensor& tensor = node.input(input);
    return static_cast<float>(
        LoadNumber(tensor.dtype, tensor.data.data(), index));
  };
  std::vector<ChannelScale> scales(
      node.input(Integer::kWeightScale).shape.ElementCount().value());
  for (size_t i = 0; i < scales.size(); ++i) {
    scales[i].scale = number(Integer::kInputScale) *
                      number(Integer::kWeightScale, i) /
                      number(Integer::kOutputScale);
  }
  const IntegerRange range = RangeOf(node.output().dtype);
  pattern_.output.finish = kFinishFloatScale;
  pattern_.output.range = {
      .zero_point = static_cast<int>(number(Integer::kOutputZeroPoint)),
      .min = static_cast<int>(range.min),
      .max = static_cast<int>(range.max)};
  RETURN_IF_ERROR(UploadScales(scales, device));
  return PlaceOptional(node, Integer::kBias, device, tensors_.bias);
}

absl::Status Layer::UploadScales(const std::vector<ChannelScale>& scales,
                                 Device& device) {
  pattern_.output.scale_step = scales.size() > 1 ? 1 : 0;
  ASSIGN_OR_RETURN(tensors_.scales, device.Upload(scales));
  return absl::OkStatus();
}

std::vector<int64_t> Layer::WeightSteps(const Extents& dims) const {
  std::vector<int64_t> steps = Region::Whole(dims).strides;
  int64_t step = 1;
  for (auto axis = order_.rbegin(); axis != order_.rend(); ++axis) {
    steps[*axis] = step;
    step *= dims[*axis];
  }
  return steps;
}

ProductParameters Layer::Product(int64_t rows, int64_t columns,
                                 int64_t depth) const {
  ProductParameters p = pattern_;
  p.rows = Narrow(rows);
  p.columns = p.output.image_step = Narrow(columns);
  p.depth = p.input.line_step = p.weights.line_step = Narrow(depth);
  return p;
}

absl::Status Layer::AddTo(Plan& plan, const Operands& operands, int64_t rows,
                          std::span<ProductParameters> parts) const {
  if (IsIntegerLayer(operands.node()) &&
      operands.has_input(Integer::kOutputScale)) {
    for (const int scale : kScales) {
      RETURN_IF_ERROR(reference::CheckScales(operands, scale));
    }
  }
  ProductTensors tensors = tensors_;
  const int64_t length =
      operands.input(kLayerInput).count() / std::max<int64_t>(rows, 1);
  if (quantizer_) {
    RETURN_IF_ERROR(quantizer_->AddTo(plan, rows, length, tensors));
  }
  for (ProductParameters& part : parts) {
    if (quantizer_) RowQuantizer::Describe(length, part);
    RETURN_IF_ERROR(kernels_.AddTo(plan, part, tensors));
  }
  return absl::OkStatus();
}

}  // namespace assay::opencl
