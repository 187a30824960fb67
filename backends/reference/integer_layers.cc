#include "backends/reference/integer_layers.h"

#include <algorithm>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "backends/reference/convolution.h"
#include "backends/reference/linear_quantization.h"
#include "backends/reference/matrix.h"
#include "backends/reference/strided_walk.h"
#include "backends/reference/temporary_memory.h"
#include "backends/reference/wide_values.h"
#include "validator/ir/attributes/linear_quantization.h"

namespace assay::reference {
namespace {

using enum IntegerLayerOperands::Operand;

// Walks a scale or zero point in step with a tensor of these `extents`. A
// vector runs along `axis`, and any other shape broadcasts.
StridedWalk WalkParameter(const Operands& operands, int parameter,
                          const Extents& extents, int axis) {
  Extents own;
  if (operands.has_input(parameter) && operands.input(parameter).count() != 1)
    own = operands.input(parameter).dims;
  if (own.size() == 1) own.resize(extents.size() - axis, 1);
  return StridedWalk::Broadcasting(own, extents);
}

// A layer for Convolution and MatrixProduct that collects the plain sums.
// `Value` is int16_t, or float if an operand is a minifloat.
template <typename Value>
class CentredLayer {
 public:
  // Unsigned, so that it may wrap.
  using Sum = std::conditional_t<std::is_integral_v<Value>, uint32_t, float>;

  static int64_t Bytes(const Operands& operands) {
    const int64_t values =
        operands.input(kInput).count() + operands.input(kWeights).count();
    return 2 * values * sizeof(Value) + operands.output().count() * sizeof(Sum);
  }

  CentredLayer(const Operands& operands, const LayerPlan& plan, int weight_axis,
               std::span<Sum> sums)
      : input_(Centre(operands, plan.input, kInputZeroPoint, 0)),
        weights_(Centre(operands, plan.weights, kWeightZeroPoint, weight_axis)),
        channels_(plan.channels),
        sums_(sums) {}

  const Value* input() const { return input_.data(); }
  const Value* weights() const { return weights_.data(); }

  void Store(int64_t position, int64_t /*row*/,
             std::span<const Sum> sums) const {
    const int64_t first = channels_.First(position);
    for (int64_t channel = 0; channel < channels_.count; ++channel)
      sums_[first + channel * channels_.stride] = sums[channel];
  }

 private:
  static std::vector<Value> Centre(const Operands& operands,
                                   const LayerOperand& operand, int zero_point,
                                   int axis) {
    const TensorView& tensor = operand.tensor;
    std::vector<Value> values(tensor.count());
    if (values.empty()) return values;
    StridedWalk walk = WalkParameter(operands, zero_point, tensor.dims, axis);
    for (int64_t i = 0; i < std::ssize(values); ++i) {
      values[i] =
          static_cast<Value>(Load<double>(tensor, i) -
                             ZeroPointAt(operands, zero_point, walk.Next()));
    }
    if (!operand.transposed()) return values;
    return Arrange<Value>(operand, [&](int64_t i) { return values[i]; });
  }

  std::vector<Value> input_;
  std::vector<Value> weights_;
  ChannelOrder channels_;
  std::span<Sum> sums_;
};

// Where the parameters apply.
struct Geometry {
  // The axis of the weights that a vector of their parameters runs along.
  int weight_axis;
  // The output's extents, with an axis for rows and one for channels.
  Extents output;
  int row_axis;
  int channel_axis;
};

float Total(uint32_t sum, int32_t bias) {
  return static_cast<float>(static_cast<int32_t>(sum + bias));
}
float Total(float sum, int32_t bias) { return sum + static_cast<float>(bias); }

template <typename Sum>
absl::Status Requantize(const Operands& operands, const Geometry& geometry,
                        std::span<const Sum> sums) {
  for (const int scale : {kInputScale, kWeightScale, kOutputScale})
    RETURN_IF_ERROR(CheckScales(operands, scale));
  const auto walk = [&](int parameter, int axis) {
    return WalkParameter(operands, parameter, geometry.output, axis);
  };
  StridedWalk input_scales = walk(kInputScale, geometry.row_axis);
  StridedWalk weight_scales = walk(kWeightScale, geometry.channel_axis);
  const int64_t channels = geometry.output[geometry.channel_axis];
  const int64_t pixels =
      Product(std::span(geometry.output).subspan(geometry.channel_axis + 1));
  const auto output_scale = Load<float>(operands.input(kOutputScale), 0);
  const double zero_point = ZeroPointAt(operands, kOutputZeroPoint, 0);
  for (int64_t i = 0; i < std::ssize(sums); ++i) {
    const float multiplier =
        Load<float>(operands.input(kInputScale), input_scales.Next()) *
        Load<float>(operands.input(kWeightScale), weight_scales.Next()) /
        output_scale;
    const int32_t bias =
        operands.has_input(kBias)
            ? operands.input(kBias).as<const int32_t>()[i / pixels % channels]
            : 0;
    StoreQuantized(operands.output(), i, Total(sums[i], bias) * multiplier,
                   zero_point);
  }
  return absl::OkStatus();
}

template <typename Value, typename Loops>
absl::Status RunLayer(KernelContext& context, Loops& loops,
                      const Geometry& geometry) {
  using Layer = CentredLayer<Value>;
  using Sum = Layer::Sum;
  RETURN_IF_ERROR(ChargeTemporary(context, Layer::Bytes(context)));
  std::vector<Sum> sums(context.output().count());
  RETURN_IF_ERROR(loops.Run(
      context, Layer(context, loops.plan(), geometry.weight_axis, sums)));
  if (context.has_input(kOutputScale))
    return Requantize<Sum>(context, geometry, sums);
  std::ranges::copy(sums, context.output().as<Sum>());
  return absl::OkStatus();
}

}  // namespace

absl::Status RunIntegerConv(KernelContext& context) {
  const auto& attributes = context.attrs<ConvAttributes>();
  Convolution loops(context, attributes, context.input(kWeights));
  const bool channels_first =
      attributes.window.layout == Layout::kChannelsFirst;
  return RunLayer<int16_t>(
      context, loops,
      {.weight_axis = 0,
       .output = context.output().dims,
       .row_axis = 0,
       .channel_axis = channels_first ? 1 : context.output().rank() - 1});
}

absl::Status RunIntegerMatMul(KernelContext& context) {
  const TensorView& input = context.input(kInput);
  const TensorView& weights = context.input(kWeights);
  MatrixProduct loops(context, context.attrs<MatMulAttributes>(), weights);
  // A vector operand leaves its axis out of the output.
  const int batch_rank = std::max({input.rank(), weights.rank(), 2}) - 2;
  Geometry geometry = {.weight_axis = 1,
                       .output = context.output().dims,
                       .row_axis = batch_rank,
                       .channel_axis = batch_rank + 1};
  geometry.output.resize(batch_rank);
  geometry.output.push_back(loops.rows());
  geometry.output.push_back(loops.plan().channels.count);
  if (kEightBitTypes.contains(input.dtype) &&
      kEightBitTypes.contains(weights.dtype)) {
    return RunLayer<int16_t>(context, loops, geometry);
  }
  return RunLayer<float>(context, loops, geometry);
}

}  // namespace assay::reference
